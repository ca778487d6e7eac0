import scrapeflow


def test_a_writer_is_told_of_every_reject_with_the_fields_that_could_be_read(shell):
    dropped = []

    class Noting(scrapeflow.Writer):
        def encoder(self):
            return lambda batch: dropped.extend(batch.dropped)

        def write(self, records):
            pass

    config = {
        "where": [["w", "int"]],
        "imports": {"k": "k", "a": ["a", "int"], "b": ["b", "int"]},
        "writer": Noting,
        "rejects": "bad.jsonl",
    }
    rows = ["k,w,a,b", "good,1,1,1", "one,1,x,2", "two,1,x,y", "where,x,1,1", "ragged,1,1,1,1"]
    scrapeflow.run(config, [shell.write("a.csv", "\n".join(rows))], jobs=1)
    assert [(d.rank, {name: column[d.position] for name, column in d.columns.items()}) for d in dropped] == [
        ((0, 1), {"k": "one", "b": 2}),
        ((0, 2), {"k": "two"}),
        ((0, 3), {}),
        ((0, 4), {}),
    ]
