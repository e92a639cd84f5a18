"""The same numbers in every .npy layout that NumPy writes, and files that must be refused."""

import json
import sys
from pathlib import Path

import numpy as np


def main(folder):
    values = np.array([[0, 1, -2.5], [100, -0.375, 2.0**-20]])
    expected = {}
    for code in ["<f2", "<f4", ">f4", "<f8", ">f8", "|i1", ">i2", "<i4", "<i8", "|u1", "<u8", "|b1"]:
        array = (np.abs(values) if "u" in code else values).astype(code)
        for order, version in [("C", (1, 0)), ("F", (2, 0)), ("C", (3, 0))]:
            name = f"layout{len(expected)}.npy"
            with (folder / name).open("wb") as file:
                np.lib.format.write_array(file, np.asarray(array, order=order), version)
            expected[name] = array.astype(float).ravel().tolist()
    (folder / "layouts.json").write_text(json.dumps(expected))
    np.save(folder / "labels.npy", np.array([7, -1, 3]))
    np.save(folder / "labels_float.npy", np.array([7, np.nan, 3], "f4"))
    np.save(folder / "labels_column.npy", np.array([[7], [-1], [3]]))
    np.save(folder / "labels_text.npy", np.array(["7", "", "3.0"]))
    np.save(folder / "labels_bytes.npy", np.array([b"7", b"NA", b"3"]))
    np.save(folder / "words.npy", np.array(["négatif", "好", "Négatif"], ">U7"))
    np.save(folder / "signs.npy", np.array([1, -1, 1]))
    np.save(folder / "one_hot.npy", np.eye(3))
    np.savetxt(folder / "labels_savetxt.txt", [7, -1, 3])
    np.savetxt(folder / "vectors.tsv", values, delimiter="\t")
    np.savetxt(folder / "vectors.txt", values, header="a comment")
    np.savetxt(folder / "vectors.csv.gz", values, delimiter=",")
    np.savez(folder / "vectors.npz", values)
    np.savez_compressed(folder / "labelled.npz", ids=[5, 6], X=values, y=["b", "a"])
    np.savez(folder / "two.npz", before=values * 2, after=values)
    np.save(folder / "objects.npy", np.array([{"a": 1}]))
    np.save(folder / "tokens.npy", np.zeros((2, 3, 4)))
    np.save(folder / "huge.npy", np.array([[1e300]]))
    np.save(folder / "empty.npy", np.zeros((0, 4)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
