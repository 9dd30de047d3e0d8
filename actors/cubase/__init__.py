"""The bridge to Cubase, speaking Bridge Protocol v1.

    tools -> remote -> actor -> midi -> relay -> ports -> the script in plugin/cubase -> Cubase
                             -> tcp
                             -> mock

`protocol`, `project`, `sysex` and `discovery` hold the rules and do no I/O. Three promises hold
throughout:

- A write is sent at most once. If no answer comes, the error says that the outcome is unknown.
- Over MIDI a request is addressed to one instance, and with two it is not sent.
- What Cubase did not report is None.
"""
