"""A score as a document: its XML, the edits that it can take, and its versions."""
