"""How large a score may be. Each limit is many times what real scores need."""

MEGABYTE = 1 << 20

FILE_BYTES = 100 * MEGABYTE
UNZIPPED_BYTES = 256 * MEGABYTE
ZIP_ENTRIES = 4096
XML_DEPTH = 256  # libxml2's own, which holds as long as `huge_tree` stays off
XML_ELEMENTS = 4_000_000  # with their attributes, in one document; each costs some 300 bytes
MEASURES = 20_000
MOVEMENTS = 100
PAGE_PIXELS = 100_000_000
# A title or a name is cut to this many characters.
NAME = 200
