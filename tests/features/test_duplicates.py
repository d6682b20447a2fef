from dataclasses import replace

import pytest

from features.duplicates import without_duplicates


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
