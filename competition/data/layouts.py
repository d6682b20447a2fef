"""The layouts of well-known data sets, whose column names alone do not say how to read them.

To add a data set, add a row to `LAYOUTS` and to the table in docs/data.md.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from competition.data.tables import Table, any_text, folded, is_unnamed


@dataclass(frozen=True)
class Layout:
    """A table has this layout if it has every column of the signature.

    Roles that the layout leaves out are assigned by name, as usual. The user's `--columns` wins,
    and so does a column that is called just passage or question.
    """

    name: str
    signature: str  # column names, separated by spaces
    roles: str  # as after --columns. A role is skipped if the table lacks its columns.
    first_label: int | None = None  # what its labels call the first answer, if they are numbers
    only: str | None = None  # for common names: the only columns that it may have besides

    @property
    def columns(self) -> dict[str, str]:
        return dict(assignment.split("=") for assignment in self.roles.split())

    def matches(self, names: Iterable[str]) -> bool:
        present = {folded(name) for name in names if not is_unnamed(name)}
        required = set(map(folded, self.signature.split()))
        if self.only is not None and not present <= required | set(map(folded, self.only.split())):
            return False
        return required <= present


OUR_FRAME = Layout(
    "mcscript.read",
    "passage_id question_id passage question answers",
    "passage=passage question=question answers=answers label=label",
)
MMLU_CSV = Layout("MMLU", "0 1 2 3 4 5", "question=0 answers=1,2,3,4 label=5", only="")
STORY = "passage=input_sentence_1,input_sentence_2,input_sentence_3,input_sentence_4"

# The first match wins. A data set has several rows if its distributions differ.
LAYOUTS = [
    OUR_FRAME,
    Layout(
        "αNLI",
        "obs1 obs2 hyp1 hyp2",
        "passage=obs1,obs2 question=none answers=hyp1,hyp2 label=label question_id=story_id",
        first_label=1,
    ),
    Layout(
        "αNLI",
        "observation_1 observation_2 hypothesis_1 hypothesis_2",
        "passage=observation_1,observation_2 question=none answers=hypothesis_1,hypothesis_2 "
        "label=label",
        first_label=1,
    ),
    Layout(
        "ARC",
        "questionID isMultipleChoiceQuestion question",
        "question=question answers=question label=AnswerKey",
    ),
    Layout(
        "Belebele",
        "flores_passage question mc_answer1",
        "passage=flores_passage answers=mc_answer1,mc_answer2,mc_answer3,mc_answer4 "
        "label=correct_answer_num question_id=question_number",
        first_label=1,
    ),
    Layout("BIG-bench", "input target_scores", "question=input answers=target_scores label=none"),
    Layout(
        "BIG-bench",
        "inputs multiple_choice_targets",
        "question=inputs answers=multiple_choice_targets label=multiple_choice_scores "
        "question_id=idx ignore=targets",
    ),
    Layout(
        "BoolQ",
        "question passage title",
        "fixed_answers=no,yes",
        first_label=0,
        only="answer label",
    ),
    Layout(
        "BoolQ",
        "question passage idx",
        "fixed_answers=no,yes question_id=idx",
        first_label=0,
        only="answer label",
    ),
    Layout(
        "CODAH",
        "question_propmt candidate_answers",  # the misspelling is the data set's
        "question=question_propmt answers=candidate_answers label=correct_answer_idx",
        first_label=0,
    ),
    Layout(
        "COPA",
        "premise choice1 choice2",
        "passage=premise label=label question_id=idx",
        first_label=0,
    ),
    Layout(
        "COPA",
        "p a1 a2 asks-for",
        "passage=p question=asks-for answers=a1,a2 label=most-plausible-alternative",
        first_label=1,
    ),
    Layout(
        "GPQA",
        "question correct_answer incorrect_answer_1 record_id",
        "label=correct_answer question_id=record_id ignore=explanation",
    ),
    Layout(
        "HellaSwag",
        "ctx_a ctx_b endings",
        "passage=ctx_a question=ctx_b label=label question_id=ind scenario=activity_label "
        "ignore=ctx",
        first_label=0,
    ),
    Layout("HellaSwag", "ctx endings", "passage=ctx question=none question_id=ind", first_label=0),
    Layout(
        "Kahoot", "question answer_1 answer_2 time_limit", "label=correct_answer", first_label=1
    ),
    Layout(
        "MathQA",
        "problem options annotated_formula",
        "question=problem label=correct ignore=rationale,annotated_formula,linear_formula",
    ),
    Layout(
        "MedMCQA",  # its labels count from 1 in the original and from 0 on Hugging Face
        "question opa opb opc opd",
        "answers=opa,opb,opc,opd label=cop scenario=subject_name ignore=exp",
    ),
    Layout("MedQA", "question options meta_info", "label=answer_idx"),
    MMLU_CSV,
    Layout("MMLU", "question subject choices", "scenario=subject", first_label=0, only="answer"),
    Layout("MMLU", "input A B C D", "question=input", only="target"),
    Layout("MMLU-Pro", "question options cot_content", "label=answer ignore=cot_content"),
    Layout("PIQA", "goal sol1 sol2", "question=goal answers=sol1,sol2 label=label", first_label=0),
    Layout(
        "QuAIL",
        "context_id context question answers question_type",
        "label=correct_answer_id question_id=id type=question_type scenario=domain",
        first_label=0,
    ),
    Layout("ReClor", "context question answers id_string", "question_id=id_string", first_label=0),
    Layout("SciQ", "question distractor1 support", "passage=support fill_down=no"),
    Layout(
        "Story Cloze",
        "InputSentence1 RandomFifthSentenceQuiz1",
        f"{STORY} question=none answers=RandomFifthSentenceQuiz1,RandomFifthSentenceQuiz2 "
        "label=AnswerRightEnding question_id=InputStoryid",
        first_label=1,
    ),
    Layout(
        "Story Cloze",
        "input_sentence_1 sentence_quiz1",
        f"{STORY} question=none answers=sentence_quiz1,sentence_quiz2 "
        "label=answer_right_ending question_id=story_id",
        first_label=1,
    ),
    Layout(
        "SWAG", "sent1 sent2 ending0", "passage=sent1 question=sent2 label=label", first_label=0
    ),
    Layout("SWAG", "sent1 sent2 gold-ending", "passage=sent1 question=sent2 label=gold-ending"),
    Layout(
        "TruthfulQA", "question mc1_targets", "answers=mc1_targets ignore=mc0_targets,mc2_targets"
    ),
    Layout(
        "TruthfulQA",  # as pandas.json_normalize spreads it
        "question mc1_targets.choices",
        "answers=mc1_targets.choices label=mc1_targets.labels "
        "ignore=mc2_targets.choices,mc2_targets.labels",
    ),
    Layout("WinoGrande", "sentence option1 option2", "question=sentence", first_label=1),
]


def recognise(table: Table) -> Layout | None:
    layout = next((layout for layout in LAYOUTS if layout.matches(table.columns)), None)
    if layout is MMLU_CSV:
        columns = [cells[:20] for name, cells in table.columns.items() if not is_unnamed(name)]
        return layout if is_mmlu([list(map(any_text, row)) for row in zip(*columns)]) else None
    return layout


def is_mmlu(rows: Sequence[Sequence[str]]) -> bool:
    """Whether rows without a header are a question, four answers and a letter from A to D."""
    if not all(len(row) == 6 and row[5].upper() in ("A", "B", "C", "D") for row in rows):
        return False
    # Six columns could also be an id or a passage, a question, three answers and a letter.
    first_is_id = not any(" " in row[0] for row in rows)
    second_is_question = 2 * sum(row[1].endswith("?") for row in rows) >= len(rows)
    return not first_is_id and not second_is_question
