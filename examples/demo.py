"""Take a model from the Hub to a search result: run the pipeline, serve the artifact, and query it."""

import subprocess

import numpy as np
from openai import OpenAI

from steps import quantgate, release, report, serving

MODEL, NAME = "sentence-transformers/all-MiniLM-L6-v2", "minilm"
QUERY = "I can't get into my account"
DOCUMENTS = [
    "Invoices are sent on the first working day of each month.",
    "To reset a forgotten password, choose Help on the sign-in page.",
    "Parcels leave our warehouse within two days of an order.",
    "You can return unused items within thirty days for a full refund.",
]


def search(url: str) -> None:
    answer = OpenAI(base_url=f"{url}/v1", api_key="unused").embeddings.create(model=NAME, input=[QUERY, *DOCUMENTS])
    query, *documents = (np.array(item.embedding) for item in answer.data)
    print(f"\nSearching for: {QUERY}")
    for score, document in sorted(zip(np.array(documents) @ query, DOCUMENTS, strict=True), reverse=True):
        print(f"  {score:5.2f}  {document}")


def main() -> None:
    release(MODEL, NAME)
    with serving(NAME) as url:
        search(url)
    subprocess.run(quantgate("deploy", NAME, "--dry-run"), check=True)
    print(f"\nThe report: {report(NAME)}")


if __name__ == "__main__":
    main()
