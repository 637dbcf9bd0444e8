"""Whether a body can stand in the document as it is, or needs a fence.

The test is a cautious subset of CommonMark and not a parser library, because the document's
bytes must not depend on which version of one a clone has installed.
"""

import re

FENCE_INFO = "text nxs-verbatim"

_FENCE = r"([ \t]*+)(`{3,}+(?![^`]*+`)|~{3,}+)(.*)"
_ENTRY_HEADING = r"(?m)(^|\r) {0,3}###[ \t]+`"
_HTML_LINE = r"(?m)(^|\r) {0,3}<[A-Za-z/!?]"
# HTML that runs to its own end marker, past any blank line.
_RAW_HTML = r"(?im)(^|\r) {0,3}<(script|pre|style|textarea|\?|!\[|![a-z])"


def breaks_out(body: str) -> bool:
    """Whether `body` could forge an entry, or swallow the entries that follow it."""
    if "###" in body and re.search(_ENTRY_HEADING, body):
        return True
    has_html = "<" in body
    if has_html and (body.rfind("<!--") > body.rfind("-->") or re.search(_RAW_HTML, body)):
        return True
    if "```" not in body and "~~~" not in body:
        return False
    prose = _outside_fences(body)
    # Inside an HTML block, what looks like a fence is none.
    return prose is None or FENCE_INFO in body or bool(has_html and re.search(_HTML_LINE, prose))


def _outside_fences(body: str) -> str | None:
    """The lines outside code fences, or None unless every fence is closed beyond doubt."""
    prose = []
    indent = marks = ""
    for line in re.split("\r\n|\r|\n", body):
        found = re.match(_FENCE, line)
        if not marks:
            if found:
                indent, marks = found[1], found[2]
            else:
                prose.append(line)
        elif line.strip(" \t") and not line.startswith(indent):
            return None  # In a list, this line would end the item and its fence with it.
        elif found and found[2].startswith(marks) and not found[3].strip(" \t"):
            if found[1] != indent:
                return None
            marks = ""
    return None if marks else "\n".join(prose)
