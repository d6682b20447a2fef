import json
import random
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from features.duplicates import occurs_in, stories


def without_duplicates(passages, held_out):
    return [p for p, is_copy in zip(passages, occurs_in(passages, held_out)) if not is_copy]


@pytest.mark.parametrize(
    "disguise",
    [
        lambda text: text,
        lambda text: text.replace(",", " ,").replace(".", " .").replace("'", " '").lower(),
        lambda text: text.replace(".", ""),
        lambda text: " . ".join(text.split(". ")[::2]),
        lambda text: text + " Then we all went home and had a long and happy sleep.",
    ],
)
def test_copies_of_held_out_passages_are_left_out(sample, disguise):
    copies = [replace(passage, text=disguise(passage.text)) for passage in sample["test"]]
    assert without_duplicates([*copies, *sample["train"]], sample["test"]) == sample["train"]


@pytest.mark.parametrize("count", [99, 100, 400])
def test_near_copies_are_left_out_however_many(sample, count):
    story = sample["test"][0]
    copies = [replace(story, text=f"{story.text} That was day {day}.") for day in range(count)]
    assert without_duplicates([*sample["train"], *copies], sample["test"]) == sample["train"]


def test_a_shared_opening_does_not_make_one_story(sample):
    opening = "Read the following story and answer the questions below it. "
    train = [replace(passage, text=opening + passage.text) for passage in sample["train"]]
    assert (
        without_duplicates(
            train, [replace(sample["test"][0], text=opening * 2 + sample["test"][0].text)]
        )
        == train
    )


INSTRUCTION = (
    "You will be given a short description of an everyday social situation. Think about what the "
    "people want and feel, and then choose the best of the three answers. Context: "
)


def situations(sample, count):
    """Different passages of a dozen words each, and one of three."""
    words = sorted({word for p in sample["train"] for word in p.text.split() if word.isalpha()})
    draw = random.Random(0)
    return [
        "Ash played catch.",
        *(" ".join(draw.sample(words, 12)) + "." for _ in range(count - 1)),
    ]


def story_numbers(texts):
    return stories([[text, "Why?", "Yes", "No"] for text in texts]).tolist()


@pytest.mark.parametrize("count", [20, 300])
@pytest.mark.parametrize("layout", [INSTRUCTION + "{}", "{} " + INSTRUCTION])
def test_an_instruction_in_every_passage_links_none(sample, layout, count):
    assert len(set(story_numbers(map(layout.format, situations(sample, count))))) == count


def test_copies_are_found_behind_an_instruction(sample):
    different = situations(sample, 150)
    copies = [f"{sample['test'][0].text} That was day {day}." for day in range(300)]
    texts = [*different, *copies, f"{different[5]} Really."]
    assert story_numbers(INSTRUCTION + text for text in texts) == [*range(150), *[150] * 300, 5]


def test_many_copies_with_scattered_edits_are_one_story(sample):
    words, draw = f"{sample['test'][0].text} {sample['test'][1].text}".split(), random.Random(0)
    copies = []
    for copy in range(300):
        edited = draw.sample(range(len(words)), len(words) // 50)
        copies.append(" ".join(f"x{copy}" if i in edited else w for i, w in enumerate(words)))
    assert set(story_numbers(copies)) == {0}


def test_an_instruction_does_not_chain_social_iqa(real_data):
    with zipfile.ZipFile(real_data / "socialiqa" / "socialiqa-train-dev.zip") as archive:
        lines = archive.read("socialiqa-train-dev/dev.jsonl").splitlines()
    contexts = sorted({json.loads(line)["context"] for line in lines})
    plain, instructed = (story_numbers(start + c for c in contexts) for start in ("", INSTRUCTION))
    assert np.bincount(instructed).max() <= 2 * np.bincount(plain).max()
    assert len(set(instructed)) == pytest.approx(len(set(plain)), rel=0.02)
