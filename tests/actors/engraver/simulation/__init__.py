"""A simulated MuseScore Studio, in which the real extension runs.

    mscore    the executable: its command line, its batch of jobs, its folders
    api       what an extension can reach. To simulate one more call, add it there
    host      runs the extension's JavaScript in Deno, with `api`'s objects as its globals
    handle    a test's hold on all this

The toy engraver lays out and draws. Nothing here imports castoff.
"""
