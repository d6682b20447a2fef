import pytest

from competition.members import LARGE_DATA, build_members, total_weights


@pytest.mark.parametrize("questions", [500, 9_000, LARGE_DATA])
def test_the_default_mix_has_nine_members_with_a_mean_weight_of_one(questions):
    members = build_members(None, [], 0, questions)
    assert len({member.label for member in members}) == 9
    assert sum(member.weight for member in members) == pytest.approx(9)


def test_large_data_gets_more_capacity_and_less_of_the_kernel():
    medium, large = (build_members(4, [], 0, questions) for questions in (9_000, LARGE_DATA))
    assert [members[0].model.passage_lstm for members in (medium, large)] == [False, True]
    assert total_weights(large)["kernel"] < total_weights(medium)["kernel"] / 3


def test_named_models_do_not_depend_on_the_size_of_the_data():
    assert build_members(2, ["trian"], 0, 10) == build_members(2, ["trian"], 0, LARGE_DATA)
