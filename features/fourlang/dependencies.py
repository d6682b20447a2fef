"""Rewrite spaCy's tree into arcs between content words, ready for the table in `rules`."""

from typing import NamedTuple

from features.annotation import Text

NOBODY = -1  # the head of a root
SUBJECTS = ("nsubj", "nsubjpass", "csubj", "csubjpass")
ARGUMENTS = (*SUBJECTS, "dobj")
RELATIVE_PRONOUNS = {"that", "which", "who", "whom"}
OPENS_PREPOSITION = {"next", "out", "away", "close", "instead", "ahead"}
TIMES = set(
    "second minute hour day week weekend month year time morning afternoon evening night today "
    "tonight yesterday tomorrow spring summer autumn fall winter "
    "monday tuesday wednesday thursday friday saturday sunday".split()
)


class Arc(NamedTuple):
    head: int
    label: str
    dependent: int
    marker: str = ""  # the preposition or conjunction that joins the two


def arcs_of(text: Text, share_arguments: bool = True) -> list[Arc]:
    arcs = [
        Arc(NOBODY if token.head == position else token.head, token.dependency, position)
        for position, token in enumerate(text)
        if token.dependency != "punct"
    ]
    arcs = fold_markers(text, arcs)
    arcs = remove_copulas(text, arcs)
    arcs = resolve_relatives(text, arcs)
    arcs = share_between_conjuncts(arcs, share_arguments)
    return arcs + controlled_subjects(arcs)


def below(arcs: list[Arc], head: int, *labels: str) -> list[int]:
    return [arc.dependent for arc in arcs if arc.head == head and arc.label in labels]


def fold_markers(text: Text, arcs: list[Arc]) -> list[Arc]:
    """Turn prepositions and subordinating conjunctions from nodes into markers on arcs."""
    folded, absorbed = [], set()
    for arc in arcs:
        head, label, dependent, _ = arc
        token = text[dependent]
        if label in ("prep", "agent", "dative", "ROOT", "advmod") and (
            token.tag in ("IN", "TO") or token.lemma in OPENS_PREPOSITION
        ):
            words, objects = _preposition(text, arcs, dependent)
            marker = "_".join(text[word].lemma for word in words)
            label = label if label in ("agent", "ROOT") else "prep"
            if objects:
                absorbed.update(words)
                folded += [Arc(head, label, noun, marker) for noun in objects]
            else:  # "go out"
                folded.append(arc._replace(label="prt") if label == "prep" else arc)
        elif label == "advcl" and (markers := below(arcs, dependent, "mark")):
            folded.append(Arc(head, "prep", dependent, text[markers[0]].lemma))
        elif label == "npadvmod" and token.lemma in TIMES:
            folded.append(Arc(head, "prep", dependent, "at"))
        elif (label, token.lemma) == ("det", "no"):
            folded.append(arc._replace(label="neg"))
        else:
            folded.append(arc)
    return [arc for arc in folded if arc.head not in absorbed]


def _preposition(text: Text, arcs: list[Arc], first: int) -> tuple[list[int], list[int]]:
    """The words of a preposition, such as "out of", and its objects."""
    words = [first]
    while not (objects := below(arcs, words[-1], "pobj", "pcomp")):
        if not (inner := below(arcs, words[-1], "prep")):
            stranded = text[words[-1]].dependency == "prep"
            return words, _fronted_object(text, words[-1]) if stranded else []
        words.append(inner[0])
    return words, objects


def _fronted_object(text: Text, preposition: int) -> list[int]:
    """The object of a preposition left at the end of a question: "Which room is it in?"."""
    if text[0].tag not in ("WDT", "WP") or any(t.tag != "." for t in text[preposition + 1 :]):
        return []
    return [text[0].head if text[0].dependency == "det" else 0]


def remove_copulas(text: Text, arcs: list[Arc]) -> list[Arc]:
    """Let the predicate of "S is P", or else the subject of "S is in P", stand for "be"."""
    for copula in (position for position, token in enumerate(text) if token.lemma == "be"):
        replacements = below(arcs, copula, "acomp", "attr")
        if not replacements and below(arcs, copula, "prep"):
            clause = [arc.head for arc in arcs if arc[1:3] == ("relcl", copula)]
            replacements = clause or below(arcs, copula, *SUBJECTS)
            arcs = [arc for arc in arcs if not (arc.head == copula and arc.label in SUBJECTS)]
        if replacements:
            arcs = _substitute(arcs, copula, replacements[-1])
    return arcs


def _substitute(arcs: list[Arc], old: int, new: int) -> list[Arc]:
    moved = (
        Arc(new if head == old else head, label, new if dependent == old else dependent, marker)
        for head, label, dependent, marker in arcs
    )
    return [arc for arc in moved if arc.head != arc.dependent]


def resolve_relatives(text: Text, arcs: list[Arc]) -> list[Arc]:
    """Put the antecedent in the relative pronoun's place, or else in the clause's gap."""
    for noun, _, verb, _ in [arc for arc in arcs if arc.label == "relcl"]:
        pronouns = [
            dependent
            for dependent in below(arcs, verb, *ARGUMENTS, "prep")
            if text[dependent].lemma in RELATIVE_PRONOUNS
        ]
        if pronouns:
            arcs = _substitute(arcs, pronouns[0], noun)
        elif not below(arcs, verb, *SUBJECTS):
            arcs = [*arcs, Arc(verb, "nsubj", noun)]
        elif not below(arcs, verb, "dobj"):
            arcs = [*arcs, Arc(verb, "dobj", noun)]
    return arcs


def share_between_conjuncts(arcs: list[Arc], share_arguments: bool) -> list[Arc]:
    """Give each conjunct the arcs of the others, in and out."""
    groups: dict[int, list[int]] = {}
    for arc in arcs:
        if arc.label == "conj":
            groups[arc.dependent] = groups.setdefault(arc.head, [arc.head])
            groups[arc.head].append(arc.dependent)

    def is_shared_with(head: int, arc: Arc) -> bool:
        if share_arguments or head == arc.head or arc.label not in ARGUMENTS:
            return True
        return not below(arcs, head, *(SUBJECTS if arc.label in SUBJECTS else ["dobj"]))

    return [
        Arc(head, arc.label, dependent, arc.marker)
        for arc in arcs
        if arc.label != "conj"
        for head in groups.get(arc.head, [arc.head])
        for dependent in groups.get(arc.dependent, [arc.dependent])
        if is_shared_with(head, arc)
    ]


def controlled_subjects(arcs: list[Arc]) -> list[Arc]:
    """In "I want to go", "go" takes the object of "want" as its subject, or else the subject."""
    return [
        Arc(arc.dependent, "xsubj", noun)
        for arc in arcs
        if arc.label == "xcomp" and not below(arcs, arc.dependent, *SUBJECTS)
        for noun in below(arcs, arc.head, "dobj") or below(arcs, arc.head, *SUBJECTS)
    ]
