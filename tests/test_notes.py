import pickle

from hypothesis import given
from hypothesis import strategies as st

from leaf_mmplugin.core.notes import Code, Note, cell_of, notes_in, urgency

ALONE = Code.FAILED, Code.EXCLUDED


@given(st.lists(st.sampled_from([code for code in Code if code not in ALONE])))
def test_a_cell_gives_its_notes_back_with_their_codes(codes):
    assert [note.code for note in notes_in(cell_of(code("300 dpi") for code in codes))] == codes


@given(st.sampled_from(ALONE), st.text())
def test_a_users_reason_stays_one_note(code, reason):
    (note,) = notes_in(cell_of([code(f"{reason}; cut off")]))
    assert pickle.loads(pickle.dumps(note)).code is code


def test_photos_are_ordered_by_their_worst_note_and_an_earlier_releases_note_counts():
    cells = [
        "failed: x",
        "no marker; no leaf",
        "cut off; a dark margin may be shadow",
        "cut off",
        None,
    ]
    assert [urgency(notes_in(cell)) for cell in cells] == [0, 1, 2, 3, 4]
    assert Note("a dark margin may be shadow").code is None
