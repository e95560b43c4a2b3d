"""What a stemmer does not know about English."""

_STOP_WORDS = """
    a about after again all also am an and any are aren't as at be because been before being both
    but by can can't cannot could couldn't did didn't do does doesn't doing don't during each for
    from had has hasn't have haven't having he her here hers him his how i i'd i'll i'm i've if in
    into is isn't it its just many me might more most much my no nor not of on once only or other
    our ours out over she should so some such than that the their theirs them then there these they
    this those through to too until up us very was wasn't we we'd we'll we're we've were what when
    where which while who whom whose why will with won't would you you're you've your yours
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())

# A question asks "what did we break", and its answer says "broke".
_IRREGULAR_FORMS = """
    become:became begin:began,begun break:broke,broken bring:brought build:built buy:bought
    catch:caught child:children choose:chose,chosen come:came deal:dealt draw:drew,drawn
    drink:drank drive:drove,driven eat:ate,eaten fall:fell,fallen feel:felt fight:fought find:found
    fly:flew,flown forget:forgot,forgotten freeze:froze,frozen get:got,gotten give:gave,given
    go:went,gone,goes grow:grew,grown hang:hung hear:heard hide:hid,hidden hold:held index:indices
    keep:kept know:knew,known lead:led lose:lost make:made man:men mean:meant meet:met
    override:overrode,overridden overwrite:overwrote,overwritten pay:paid rebuild:rebuilt
    rerun:reran rewrite:rewrote,rewritten ride:rode,ridden run:ran say:said see:saw,seen sell:sold
    send:sent show:shown sing:sang,sung sleep:slept speak:spoke,spoken spend:spent stand:stood
    steal:stole,stolen stick:stuck swim:swam take:took,taken teach:taught tell:told think:thought
    throw:threw,thrown understand:understood undo:undid,undone wake:woke wear:wore,worn win:won
    woman:women write:wrote,written
"""
BASE_FORMS = {
    form: base
    for base, forms in (entry.split(":") for entry in _IRREGULAR_FORMS.split())
    for form in forms.split(",")
}

# Words that frame a question rather than name its subject. They count, but for less.
_FRAMING_WORDS = """
    according actually ago chat choose conversation current day decide decision describe discuss end
    exist get go happen help kind know likely make mention month ok okay pick please previous real
    reason recall recent recommend remember remind say settle sort still suggest suggestion sure
    talk tell thing think total type use want way week year
"""
FRAMING_WORDS = frozenset(_FRAMING_WORDS.split())
