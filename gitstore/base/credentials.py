"""The forms in which a credential is written, and finding them in a text.

A credential is known by its own shape, as a vendor's token is, or by its place: a value that
stands where only a credential would, and is no stand-in for one. Every pattern takes time in
proportion to the text.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple


class Credential(NamedTuple):
    kind: str
    value: str
    context: str
    """The value with as much around it as tells it from an ordinary word."""


_Match = re.Match[str]

_PASSWORD = r"pass(?:w(?:or)?[dt]|phrase)|(?<![a-z])(?:pass|pwd|pw)(?![a-z])"
_KEY = (
    r"secret|token|credentials?|(?<![a-z])auth(?![a-z])"
    r"|(?:api|app|access|account|auth|encryption|license|master|private|signing|subscription)"
    r"[-_ ]?key"
)
_NAME = rf"(?P<name>(?P<password>{_PASSWORD})|{_KEY})(?:[-_]?(?:key|base|value|prod|dev|\d)){{0,3}}"
_VALUE = (
    r"""(?:[bu\\]?(?P<quote>["'“‘]))?"""
    r"""(?P<value>(?(quote)[^"'”’\n]{1,500}+|[^\s"'`;,]{1,500}+))"""
)
_WORD = r"""["']?(?P<value>[^\s"'`]{1,500}+)"""
_SCRAMBLED = r"""["'`]?(?P<value>[\w+/=.!#%&*@^~-]{8,500}+)(?![(<\[])"""
_IN_COMMAND = r"\b[^\n|;&`]{0,200}?[ \t]"

# A variable, a blank to fill in, a path, or code that fetches the value.
_NO_LITERAL = (
    r"\$[{(].*|\$(?:env:)?(?:[A-Z_][A-Z0-9_]*|[a-z_][a-z0-9_]*|[A-Za-z]+|\d)(?!\w).*|%\w+%|%[s(].*"
    r"|[<{\[(=>|~…\\].*|[&*!@:#][A-Za-z_]+(?:[<({].*)?|#\{.*|\.{0,2}/(?:[a-z_.-]+|Users)(?:/.*)?"
    r"|\w+://.*|[\w./-]+\.(?:json|pem|key|p12|ya?ml|toml|txt|env|[jt]sx?|py)|id_[a-z]+\d*"
    r"|[\^~v]?\d+(?:\.\d+){2}.*|\d+:\d+|(?:[A-Z][a-z]+)+(?:Field|Str|String|Type|Input)"
    r"|[A-Za-z_][\w.]*\([a-z_]+=.*"
    r"|.*(?:\.\.\.|…|\*\*\*|[xX]{4}).*|[A-Za-z_][\w.:]*[(\[<][A-Za-z_.:-]*\d{0,3}(?:[(\[<>)\]].*)?"
    r"|[A-Za-z_]+\d?(?:(?:\??\.|::|->)[A-Za-z_]+\d?)+!?|[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+|\W+|\d{1,4}"
)
_STAND_IN_WORDS = """
    a an the my your our some any same new old this that here there it is in of or and to from via
    for with see ask use get read set unset db user admin api app auth access client key value
    pass passwd password passwort passphrase pw pwd secret secrets token tokens credential
    credentials bearer basic jwt id name example sample dummy fake test testing dev placeholder
    redacted hidden masked omitted erased removed changeme change me replace insert enter goes todo
    tbd foo bar baz abc xxx true false yes no on off none null nil undefined empty blank not never
    required optional missing unknown invalid wrong expired default auto generated random env vault
    prompt stdin inherit include omit write enabled disabled encrypted hashed str string text bytes
    byte int integer number bool boolean char varchar object type self postgres guest needed
    production something long plaintext bcrypt scrypt bitwarden keepass keychain always ldap oidc
    saml oauth sso keycloak ollama
"""


def clues_in(text: str) -> set[str]:
    """One character is found much faster than a word, so a clue's own sign is tried first."""
    return {
        clue for sign, clues in _CLUES.items() if sign in text for clue in clues if clue in text
    }


def credentials_in(text: str) -> Iterator[Credential]:
    present = clues_in(text.lower())
    if not present:
        return
    for kind, clues, pattern, is_real in _FORMS:
        if not present.isdisjoint(clues):
            for found in re.finditer(pattern, text):
                if is_real(found):
                    yield Credential(kind, found.groupdict().get("value", found[0]), found[0])


def _is_literal(found: _Match) -> bool:
    """For a place where nothing but a credential or a stand-in would be."""
    value = found["value"].strip().rstrip(".:?)]}\\") or found["value"]
    is_label = " " in value and re.search(r"(?i)\bpassword\b", value)
    if is_label or re.search(r"(?i)^(?:your|my)[-_ ]|placeholder|\.\.\.", found["value"]):
        return False
    if re.fullmatch(r"(?:[a-z]{1,3}\.|[=(!@#&*])[^\s/${<]{10,}", value) and _is_choppy(value):
        return True  # It only starts as code does.
    if re.fullmatch(_NO_LITERAL, value):
        return False
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W_]", value)
    return not {word.lower() for word in words} <= {*_STAND_IN_WORDS.split()}


def _is_random(found: _Match) -> bool:
    """For a place where an ordinary word or a name may stand too."""
    value = found["value"]
    is_name = re.fullmatch(
        r"(?i)(?:[a-z]+[-_/.])*(?:[a-z]{1,6}|argon|pbkdf|scrypt)-?(?:[1-9]|16|32|64|\d{3})(?:id)?"
        r"(?:[-_/.][a-z]+)+\W*|(?:sha|base|utf|md|hs|rs|es|aes|oauth|argon|pbkdf|[vi]|u?int)-?\d+\w*\W*"
        r"|(?:[a-z][a-z0-9]*[-/]){2,}(?:[a-z]+|v\d+)|[A-Z]{2,8}-\d+|(?:erc|rfc|rsa|ed)\d+\W*"
        r"|\d+[-_]?(?:password|minutes|[a-z]{1,6}(?:-[a-z]+)*)\W*|\d[\d:./-]*\W*",
        value,
    )
    mixed = re.search(r"\d", value) and re.search(r"[A-Za-z]", value)
    is_unspeakable = len(value) >= 16 and re.search(r"(?i)[b-df-hj-np-tv-xz]{7}", value)
    scrambled = is_unspeakable or len(re.findall(r"[a-z][A-Z]", value)) * 5 > len(value) >= 12
    is_one_word = len(value) >= 6 and len(value.split()) == 1
    return bool(is_one_word and (mixed or scrambled) and not is_name) and _is_literal(found)


def _is_choppy(value: str) -> bool:
    """Whether it is made of many short runs of letters and digits, as no name is."""
    runs = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", value)
    return len(runs) >= 6 and 3 * len(runs) >= len(value)


def _is_scrambled(found: _Match) -> bool:
    """For a place where anything may stand."""
    value = found["value"]
    is_id = re.fullmatch(r"[0-9a-f]{8,12}\W*|[0-9a-f]{40}\W*|0x\w+", value)
    has_both_cases = value not in (value.lower(), value.upper())
    is_dense = has_both_cases or re.search(r"[A-Za-z0-9]{16}", value)
    is_mixed = is_dense and re.search(r"\d[A-Za-z]", value) and _is_choppy(value)
    return bool(is_mixed and not is_id) and _is_literal(found)


def _is_named(found: _Match) -> bool:
    """Such names are those of what may be shown."""
    harmless = (
        r"(?i)pub|cache|idempot|primary|host|gpg|finger|hash|sha|digest|id\W*$|name|file|path"
    )
    head = re.split(r"[^\w-]", found.string[max(0, found.start() - 30) : found.start()])[-1]
    return not re.search(harmless, head + found["name"]) and _is_scrambled(found)


def _is_assigned(found: _Match) -> bool:
    """A password may be any word, but so may the code or the prose that follows its name."""
    before = found.string[found.start() - 1 : found.start()]
    if found["name"].lower() == "pass" and before != "_":
        return _is_random(found) and not (found["sign"][0] == ":" and before in (" ", "-"))
    if found["name"].lower() == "auth" and not _is_choppy(found["value"]):
        return ":" in found["value"] and _is_random(found)  # Mostly the name of a method.
    if _is_random(found):
        return True
    rest = found.string[found.end() : found.end() + 80].partition("\n")[0].strip()
    is_last = not rest or rest.startswith(("#", "("))
    is_variable = found["name"].isupper() and (found["sign"] == "=" or (before == "_" and is_last))
    is_setting = is_variable or (found["sign"] == "=" and found["password"])
    is_code = re.fullmatch(r"[a-z]+(?:_[a-z]+|[A-Z][a-z]+)+\W*|[a-z]+\)", found["value"])
    if found["quote"]:
        is_meant = found["password"] or (found["name"].isupper() and " " not in found["value"])
    elif is_setting:
        is_meant = found["name"].isupper() or not is_code
    else:
        is_meant = found["password"] and is_last and not is_code and found["value"][-1] != "."
    return bool(is_meant) and _is_literal(found)


def _is_token(found: _Match) -> bool:
    is_encoded = re.fullmatch(r"[A-Za-z0-9+/]{10,}=+", found["value"])
    return bool(is_encoded) or _is_random(found)


def _is_hooks_secret(found: _Match) -> bool:
    start = re.split(r"\s", found.string[max(0, found.start() - 200) : found.start("value")])[-1]
    if "://" not in start or re.search(r"/(?:blob|tree|commit)/", start):
        return False
    is_uuid = re.fullmatch(r"(?:[0-9a-f]{4,12}-){4}[0-9a-f]{12}", found["value"])
    return bool(is_uuid) or (_is_random(found) and found["value"].count("-") < 2)


def _always(found: _Match) -> bool:
    return True


class _Form(NamedTuple):
    kind: str
    clues: tuple[str, ...]
    """Every match holds one of these, so that ordinary text is cleared without any pattern."""
    pattern: str
    is_real: Callable[[_Match], bool] = _always


_NAMES = ("pass", "pw", "secret", "token", "credential", "auth", "key")
_FORMS = (
    _Form("a private key", ("-----begin",), r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY( BLOCK)?-----"),
    _Form("an AWS access key", ("akia", "asia"), r"\bA[KS]IA[A-Z0-9]{16}\b"),
    _Form("a GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"\bgh[pousr]_[^\W_]{36,}"),
    _Form("a GitHub token", ("github_pat_",), r"\bgithub_pat_\w{22,}"),
    _Form("a GitLab token", ("glpat-",), r"\bglpat-[\w-]{20,}"),
    _Form(
        "a Slack token",
        ("xoxa-", "xoxb-", "xoxe-", "xoxp-", "xoxr-", "xoxs-"),
        r"\bxox[abeprs]-[0-9][A-Za-z0-9-]{9,}",
    ),
    _Form("a Google API key", ("aiza",), r"\bAIza[\w-]{35,}"),
    _Form("a Stripe key", ("k_live_",), r"\b[rs]k_live_[A-Za-z0-9]{20,}"),
    _Form("a model API key", ("sk-",), r"\bsk-((ant|proj|svcacct)-[\w-]{32,}|[A-Za-z0-9]{40,})"),
    _Form("an npm token", ("npm_",), r"\bnpm_[A-Za-z0-9]{36,}"),
    _Form("a PyPI token", ("pypi-age",), r"\bpypi-AgE[\w-]{50,}"),
    _Form("a Hugging Face token", ("hf_",), r"\bhf_[A-Za-z]{34}\b"),
    _Form("a JWT", ("eyj",), r"(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}"),
    _Form(
        "a webhook's URL",
        ("hook", "api.telegram.org", "ifttt.com", "api.vercel.com"),
        r"(?:hooks\.slack\.com/\w+|discord(?:app)?\.com/api(?:/v\d+)?/webhooks|hooks\.zapier\.com"
        r"|office\.com/webhook\w*|api\.telegram\.org|ifttt\.com/trigger"
        r"|api\.vercel\.com/v1/integrations/deploy)/(?P<value>[\w/@:.-]{20,500}+)",
        lambda found: (
            "XXXX" not in found["value"].upper() and bool(re.search(r"\d", found["value"]))
        ),
    ),
    _Form(
        "a webhook's URL",
        ("hook",),
        r"(?i)hooks?[\w.-]{0,60}+/(?:[\w-]{1,40}+/){0,4}(?P<value>[a-z0-9_-]{24,500}+)(?![\w/.])",
        _is_hooks_secret,
    ),
    _Form(
        "a URL with a password",
        ("://",),
        r"://[^\s:/@]{0,200}+:(?P<value>[^\s/@]{1,500}+)@[\w\[$<{]",
        _is_literal,
    ),
    _Form(
        "a URL with a password",
        ("://", "jdbc:", "sqlplus"),
        r"(?:://\w{1,200}+:|(?:thin:|sqlplus )\w{1,200}+/)(?P<value>[^\s@]{1,200}+)@\w",
        _is_scrambled,
    ),
    _Form("a URL with a token", ("://",), r"https?://(?P<value>[\w-]{20,500}+)@\w", _is_random),
    _Form(
        "a URL with a token",
        ("sig=", "signature=", "key=", "code="),
        r"(?i)[?&](?:sig|(?:x-\w+-)?signature|key|code)=(?P<value>[\w%+/=.-]{16,500}+)",
        _is_random,
    ),
    _Form(
        "a connection string with a password",
        ("@tcp(",),
        r"\w:(?P<value>[^\s:@]{1,200}+)@tcp\(",
        _is_literal,
    ),
    _Form(
        "a credential in a header",
        ("bearer", "auth"),
        r"""(?i)(?:authorization["']?[ \t]*[:=,][ \t]*["']?(?:[a-z]{3,12} )?|\bbearer )""" + _WORD,
        _is_token,
    ),
    _Form(
        "a session's cookie",
        ("cookie",),
        r"(?i)\bcookie: [^\n]{0,200}?(?:sess\w{0,10}|sid)=(?P<value>[\w%.-]{12,500}+)",
        _is_random,
    ),
    _Form(
        "a credential in an assignment",
        _NAMES,
        rf"""(?i){_NAME}(?:\\?["'”’`\]]|\*\*){{0,2}}(?:: ?(?:str|string)\b)?"""
        r"(?P<sign>[ \t]{0,20}(?::=|=>|=(?!=))[ \t]{1,20}|[ \t]?=(?!=)"
        r"|[ \t]?:(?!:)(?:\*\*)?[ \t]{0,20})"
        rf"(?:(?<=[ \t])`)?{_VALUE}",
        _is_assigned,
    ),
    _Form(
        "a credential in an assignment",
        _NAMES,
        rf"""(?i){_NAME}["']?,?\s{{1,40}}["']?value["']?[:=] ?{_VALUE}""",
        _is_random,
    ),
    _Form(
        "a credential in an assignment",
        ("</",),
        rf"(?i){_NAME}>(?P<value>[^\s<]{{1,500}}+)</",
        _is_literal,
    ),
    _Form(
        "a credential in a command",
        ("--",),
        rf"(?i)--(?:[a-z]{{1,20}}-){{0,3}}{_NAME}[ \t]{{1,20}}{_WORD}",
        _is_random,
    ),
    _Form(
        "a password in a command",
        ("-pass",),
        rf"""(?i)(?<=\s)--?(?:\w{{1,20}}-){{0,3}}pass(?:word|phrase)[ \t]{{1,20}}(?![-`]){_VALUE}"""
        r"""(?(quote)|(?<![.:])(?=[ \t]{0,20}(?:$|[\n`;]| -)))""",
        _is_literal,
    ),
    _Form("a credential in a command", (" -",), rf" (?:-[pPk]|--body) {_SCRAMBLED}", _is_scrambled),
    _Form(
        "a password in a statement",
        ("pass", "identified by"),
        r"(?i)(?:with password|identified by) '(?P<value>[^'\n]{1,200}+)'",
        _is_literal,
    ),
    _Form(
        "a credential beside its name",
        (*_NAMES, "_pat"),
        r"(?i)(?P<name>(?:pass|pwd|secret|token|[-_]key|apikey|_pat(?![a-z]))[\w-]{0,30}+)"
        r"""["']?(?:[ \t]{0,20}(?:[?:]?=|:-?|[,|])[\s|>\[-]{0,40}|[ \t]{1,20})""" + _SCRAMBLED,
        _is_named,
    ),
    _Form(
        "a password in a command",
        ("mysql", "mariadb"),
        rf"\b(?:mysql|mariadb)\w{{0,10}}{_IN_COMMAND}-p{_WORD}",
        _is_literal,
    ),
    _Form(
        "a password in a command",
        ("pass", "login", "mongo", "sqlcmd", "redis-cli", "ldap"),
        rf"\b(?:(?:sshpass|(?:login|mongo\w{{0,10}})(?=(?: \S{{1,200}})? -[-uh])){_IN_COMMAND}-p"
        rf"|sqlcmd{_IN_COMMAND}-P|redis-cli{_IN_COMMAND}-a|ldap\w{{0,10}}{_IN_COMMAND}-w) ?{_WORD}",
        lambda found: _is_literal(found) and not found["value"].startswith("-"),
    ),
    _Form(
        "a password in a command",
        ("curl ", "http"),
        r"\b(?:curl|https?)(?= )[^|;`]{0,200}?[ \t](?:-[a-zA-Z]{0,5}u|--user|-a|--auth)[ =]?"
        rf"[^\s:]{{1,100}}+:(?!//){_WORD}",
        _is_literal,
    ),
    _Form(
        "a password",
        ("pass", "secret", "token", "key", "identified by"),
        rf"(?i)(?:{_NAME}(?: (?:for|of)(?: [\w-]{{1,30}}){{1,3}}?)? (?:is|ist|lautet):?"
        rf"""|password(?= ['"`])|identified by|login \S{{1,60}} password) [`"']?{_WORD}""",
        _is_random,
    ),
)


def _by_sign(clues: set[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for clue in clues:
        groups.setdefault(clue.strip("abcdefghijklmnopqrstuvwxyz ")[:1], []).append(clue)
    return groups


_CLUES = _by_sign({clue for form in _FORMS for clue in form.clues})
