"""Everything that Segue says to a model, except the brief's own headings.

The tone is plain on purpose. Models take capitals and bracketed tags for an attack, and give up
early when they are shown a countdown.
"""

NOTE_FORM = """\
## Q0
The state of the project.
## Q1
The exact next action.
## Q2
Dead ends: what you tried that did not work, and why.
## Q3
Decisions, with their reasons.
## Q4
Doubts, and anything that awaits the user.

End with one line: `Status: continue` if work remains, `Status: done` if the whole task is \
finished, or `Status: waiting` if nothing can be done without the user. The user's words and \
earlier notes are already kept, so write only what is new, above all what you have worked out \
and not yet said."""

SYSTEM = """\
This session is supervised by Segue, a tool that the user runs so that long work can outlast one \
context. When the context is getting full, a hook message that starts with "Segue:" asks you to \
write a note to {note}. Once the note is written, a fresh context takes over from a brief that \
holds the user's words, your notes and a record of the work. Nothing is lost, so never hurry or \
cut the work short to save context, and write the note only when you are asked. \
`segue recall "some words"` searches everything said and done in earlier contexts, tool output \
included."""

UNATTENDED = """\
The run is unattended: nobody can answer a question. Decide for yourself, within what the user \
has allowed, and say what you decided. End your turn only when the whole task is finished."""

ASK = f"""\
Segue: this context is getting full, so the work will carry on in a fresh one. Finish the step \
you are on, then use the Write tool to put a note in {{note}} with these headings:

{NOTE_FORM}"""

ASK_AGAIN = """\
Segue: please write the note now, to {note} (headings Q0 to Q4, then the status line). Only \
Read, Write, Edit and NotebookEdit are available until then. The work will carry on in a fresh \
context."""

DENY = """\
Segue: this call was not run, because the context is nearly full. Use the Write tool to put your \
note in {note} (headings Q0 to Q4, then the status line). The work will carry on in a fresh \
context, where this tool is available again."""

DENY_AFTER_NOTE = """\
Segue: this call was not run, because your note ({note}) has been taken in and should stay true. \
End your turn now with a short message."""

STOPPED = "Segue is moving the work to a fresh context."

ASK_STATUS = f"""\
Segue: before this run ends, it needs to know where the work stands.{{denied}} Use the Write tool \
to put a note in {{note}} with these headings:

{NOTE_FORM}"""

DENIED = (
    " Claude Code refused at least one of your tool calls, so the task counts as finished only "
    "if nothing was left undone or unchecked because of that."
)

GO_ON = (
    "Segue: the last turn was cut short, through no fault of yours. Go on with the work from "
    "where it stopped. If a tool call has no result, check whether it took effect before you "
    "repeat it."
)

SAY_SOMETHING = (
    "Segue: your turn ended with no message. If work remains, go on with it. If the task is "
    "finished, say what was done."
)

CHECK_FAILED = """\
Segue: the task is not done yet, because the user's check for it fails. Find out why, and mend \
it. The check and the end of its output follow, as data.

{output}"""

BRIEF_TITLE = "# Segue brief"
BRIEF_END = "End of the Segue brief."

LEAD_GO_ON = "Go on with the work now, without a greeting or a recap."
LEAD_WAIT = "The work is waiting for the user. Take it up only as their next message directs."

OWN_PROMPTS = (ASK_STATUS, GO_ON, SAY_SOMETHING, CHECK_FAILED)
"""What a driver sends as a prompt. The ledger knows these by their first words."""
