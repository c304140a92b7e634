"""Hold out articles on which to choose the threshold."""

from datasets import Dataset


def split_tuning(dataset: Dataset) -> tuple[Dataset, Dataset]:
    """(The rest, every twentieth title in sorted order).

    Rows stand in for titles where there are under twenty titles. Of under 400 such units,
    a fifth is held out, up to twenty, since a twentieth would be too few to tune on.
    """
    titles = list(dataset["title"]) if "title" in dataset.column_names else []
    units = titles if len(set(titles)) >= 20 else list(range(len(dataset)))
    distinct = sorted(set(units))
    if len(distinct) < 2:
        raise ValueError("training needs two paragraphs or more: one is held out for the threshold")
    held_out = set(distinct[:: 20 if units is titles else min(20, max(5, len(distinct) // 20))])
    return (
        dataset.select([row for row, unit in enumerate(units) if unit not in held_out]),
        dataset.select([row for row, unit in enumerate(units) if unit in held_out]),
    )
