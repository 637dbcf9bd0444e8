"""Words that any prompt may hold, in any project. They count, but tell little. All pure.

The lists have them as the index does: in lower case and without accents.
"""

import re
from functools import cache

_EVERYDAY = """
able abort above across actual actually add afterwards against ago agree almost alone along
already alright
also always amount annoying another answer any anybody anyhow anymore anyone anything anyway
anywhere apply approach around ask assume attempt avoid away awesome back bad basically because
become begin behavior behaviour behind believe below best better between big bit both bother bottom
break brief bring broke broken bullet call came cancel cannot care careful carry case cause certain
chance change chat choose chose clean clear clever close coffee combine come compare complete
complex complicated concise confirm confused consider correct couldn couple crazy current cut day
decide definitely describe detail didn differ difference different disagree discard doesn doing don
done double doubt down drop due during each earlier early easy edge eight either else end english
enough entire even ever every everything exact exactly example excellent except expect explain
explanation extra extract fact fair far fast favor feel few figure final finally find finish first
five fold follow forget forgot format forward found four fresh full further gave get give given glad
goes gone got guess guy hadn half hand handle hang happen happy hard hasn haven having hear help
high hmm hold home honest honestly hope hour however huge hurry idea ignore important improve
include indeed inside instead interesting isn issue item join keep kept kind knew know large last
late later latest least leave left less lets likely list little ll long look lost lot love low lunch
made main make man many mark matter maybe mean meant meanwhile meeting mention mess messy might mind
minute miss mistake moment most move much must myself name near necessary need never nevermind new
next night nine nobody none nope normal note nothing notice obvious odd off often oh old once one
oops open opinion option order original otherwise outside overall own paragraph part past paste
pause people perfect perhaps person pick piece place plain please plenty pls plus point possible
prefer pretty previous probably problem proper properly put question quick quickly quite rather re
read readable ready real really reason recap recent remain remaining remember remind remove repeat
rephrase reply respond rest result reword rid right rough run rush said same saw say scratch screen
screenshot second see seem seen send sense sentence separate serious seriously set seven several
shall short shorten shouldn show side silly simple simpler simplify simply since six skim sleep slow
slowly small smart somebody somehow someone something sometimes somewhere soon sorry sort sound
speak split spot start stay step stick still stop strange stuck stuff stupid such suggest suggestion
summarise summarize summary suppose take talk tell ten thing think third though thought three
through throw thx tidy time tiny title together told tomorrow tonight too took top totally touch
translate tried trim trust try turn twice two ugly under understand unless unnecessary until unused
upon use useful usual ve verbose very wait walk want wasn watch way week weekend weird well went
weren whatever whenever whether whole window within without won wonder word work worry worse worth
wouldn wrap write written wrong wrote yeah yesterday yet yourself yup
"""
_CHORES = """
address amend app approve assertion branch browser bug build bump cd changelog check checker
checkout cherry ci class cleanup clone code codebase command comment commit compile compiler
conflict console copy coverage crash create debug delete dependency deploy description dev diff
directory doc docstring documentation draft edit editor error execute fail failure feature feedback
fetch file fix flaky folder force fork format formatter function git github green head helper
history hook implement implementation import indentation install investigate job kill laptop latest
launch lgtm line lint linter local locally log loop machine master merge message method modify nit
origin output pass patch pipeline plan pr prettier print progress project prompt publish pull push
ran readme rebase rebuild red redo refactor release remote rename replace repo repository request
rerun reset resolve restart restore resume retry revert review reviewer rewrite roll root save
script server ship skip snapshot spec squash stack stage stale stash state status suite switch
syntax tag task temp temporary terminal test ticket todo trace type typecheck typo uncommitted undo
unit update upgrade upstream variable verify version warning whitespace wip workflow worktree
"""
_GERMAN = """
aber alle alles als also auch auf aus bei beim bin bis bitte da damit dank danke dann das dass dem
den denn der des dich die dies diese dieser dieses dir doch du durch ein eine einem einen einer
einmal er es etwas euch fertig fur ganz gar gehen geht genau gerade gern gibt gut guten habe haben
hallo hast hat hier ich ihr im immer ist ja jetzt kann kannst kein keine klar klasse konnen mach
machen mal man mehr mein meine mich mir mit morgen muss nach nein nicht nichts nie noch nochmal nun
nur oder ohne passt perfekt prima schon sehr sein sich sie sieht sind soll super uber um und uns
unser viel vielen vom von vor war warum weil weiter wenn wer werden wie wieder wir wird wo wurde zu
zum zur
"""
_TURKISH = """
ama ben bir bu cok da daha de degil devam ederim et evet gibi guzel harika hayir her icin ile iyi
lutfen merhaba mi mu ne neden nasil ol oldu olsun sag sagol sen simdi sonra su tamam tesekkur
tesekkurler var ve veya ya yok
"""
_OTHER_LATIN = """
al algo ahora bien bueno como con cuando del el ella ellos en esa ese eso esta estan este esto
genial gracias hay hola la las le lo los mas me mi muchas muchisimas muy nada no para pero perfecto
por porque que se si sigue sin son su sus tambien te todo tu un una uno vale ya yo
au aux avec beaucoup bon bonjour ca ce ces cest cette dans des elle est et il ils je les mais merci
moi nous on ou oui par parfait pas plait plus pour qui sont sur tout tres une va vous
anche bene buono che ci ciao cosi dei della di gli grazie ha il ma mille molto nel non ottimo per
perfetto piu questo sono tutto
ao bem bom com do dos em esta isso isto mais muito na nao nos obrigada obrigado os otimo sao sim
tudo uma valeu
bedankt dankjewel dat deze dit een geen goed heel het ik maar met naar niet ook op van voor wel zijn
ar att av bra den det ett fran har ikke inte jag jeg mange med mycket och og pa som tack tak takk
til till tusen vi
ale bardzo co czy dla dobrze dzieki dziekuje jak jest juz nie od po sie tak ten to wszystko za ze
dekuji diky dobre dakujem hvala jsou moc vse kiitos paljon hyva koszonom koszi nagyon multumesc
mersi foarte aciu paldies aitah gracies grazas eskerrik asko diolch faleminderit salamat asante sana
ada bagus banyak dan dari dengan ini itu kasih ke saya sudah terima tidak untuk yang
ban cam cua duoc khong nhe nhieu nay rat roi toi tot
"""
_OTHER_SCRIPTS = """
а без благодарю большое бы был была было быть в вам вас вот все всего вы да даваи дальше для до его
ее если есть еще же за здесь и из или их к как когда мне можно мы на надо нам не нет но нормально ну
о он она они от отлично очень по пожалуиста понятно почему привет продолжаи с спасибо супер так там
теперь то только тут ты у уже хорошо что чтобы эта эти это этот я
але будь дуже дякую добре для це ласка та так що як є і благодаря много хвала
αυτο για δεν ειναι ευχαριστω η θα και καλα με να ο πολυ τα την το
את זה טוב לא מאוד על רבה של תודה
ان جدا جزيلا جيد شكرا على في لا لك ما من هذا است اين این خیلی در را ممنون مرسی متشکرم شکریہ
और का की के को धन्यवाद ठीक बहुत में यह शुक्रिया से है हैं ধন্যবাদ நன்றி
"""
# A pair of characters with one of these is seldom a word that says what a task is about.
_UNSPACED_FILLERS = (
    "的了我们們你您他她它是在和也都就很吗嗎吧呢啊这這那个個好谢謝请請继繼续續不把被"
    "감사합니다고맙워요습네좋아은는을를에"
)
_THAI_THANKS = "ขอบคุณมากครับค่ะ"
_ENDINGS = ("s", "es", "d", "ed", "ing", "er", "est", "ly")


def is_ordinary(term: str) -> bool:
    if term.isascii():
        if len(term) < 2 or term.replace(" ", "").isdigit():
            return True
        return term in _foreign() or not _english().isdisjoint(_without_endings(term))
    if " " not in term:
        return term in _foreign()
    is_hiragana = re.search("[\u3041-\u309f]", term)
    return bool(
        is_hiragana or set(term) & set(_UNSPACED_FILLERS) or set(term) <= {*_THAI_THANKS, " "}
    )


def is_inflecting(terms: list[str]) -> bool:
    """Whether these look like German or Turkish, even without a letter that shows it."""
    signs = {*_GERMAN.split(), *_TURKISH.split()}
    return any(term in signs for term in terms if len(term) > 2)


def _without_endings(word: str) -> list[str]:
    stems = [word.removesuffix(ending) for ending in _ENDINGS if word.endswith(ending)]
    forms = [form for stem in stems if len(stem) > 1 for form in (stem, f"{stem}e")]
    forms += (stem[:-1] for stem in stems if len(stem) > 2 and stem[-1] == stem[-2])
    return [word, *forms, *(f"{stem[:-1]}y" for stem in stems if stem.endswith("i"))]


@cache
def _english() -> frozenset[str]:
    return frozenset((_EVERYDAY + _CHORES).split())


@cache
def _foreign() -> frozenset[str]:
    return frozenset((_GERMAN + _TURKISH + _OTHER_LATIN + _OTHER_SCRIPTS).split())
