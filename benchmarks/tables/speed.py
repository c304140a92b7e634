"""The tables of docs/speed.md."""

from benchmarks.tables.cells import Table, figures, result


def jobs() -> Table:
    extract, harvest, pointer = (result(f"speed-{n}") for n in ("extract", "harvest", "pointer"))
    rates, times = extract["paragraphs a second"], extract["times the yardstick"]
    yield "Job", "Measured", "Yardstick", "Times better"
    bare = rates.pop("bare roberta-base")
    for name, rate in rates.items():
        model, backend = name.split(", ")
        job = f"`extract`, `{model}`" + (", torch" if backend == "torch" else "")
        yield job, f"{rate:.1f} paragraphs a second", f"{bare:.1f}", f"{times[name]:.2f}"
    ours, plain = (harvest[n]["kept"] / harvest[n]["seconds"] for n in ("default", "plain float32"))
    yield "`harvest`", f"{ours:.2f} kept pairs a second", f"{plain:.2f}", f"{ours / plain:.1f}"
    for unit, label in (("ms", "ms"), ("mb", "MB")):
        cells = (f"{pointer[form][unit]:.1f} {label}" for form in ("band", "all pairs"))
        yield "The pointer, 400 words", *cells, f"{pointer['times less'][unit]:.0f}"


def attention() -> Table:
    yield "Form", "Inference", "Training"
    for form, own in figures("speed-attention").items():
        yield form.capitalize(), f"{own['inference']:.2f}", f"{own['training']:.2f}"


def memory() -> Table:
    yield "Job", "Peak MB"
    for job, peak in figures("speed-memory").items():
        yield job, f"{peak:,.0f}"


def scaling() -> Table:
    yield "Job", "Seconds"
    for command, seconds in figures("speed-start").items():
        job = "`--help`" if command == "help" else f"`{command}` of one paragraph, with start-up"
        yield job, f"{seconds:.2f}"
    for times, seconds in figures("speed-length").items():
        yield f"`extract` of one document: ten paragraphs × {times.split()[0]}", f"{seconds:.2f}"
    pairs = (total := figures("speed-total")).pop("pairs")
    for chunks, cost in total.items():
        yield f"`harvest --total {pairs}` from {chunks}, with start-up", f"{cost['seconds']:.0f}"


def stages() -> Table:
    yield "Job", "Stage", "CPU ms a paragraph", "Share"
    for job, own in figures("speed-stages").items():
        for stage, ms in own.items():
            yield f"`{job}`", stage.capitalize(), f"{ms:,.0f}", f"{ms / sum(own.values()):.0%}"
