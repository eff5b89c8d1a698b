"""Take a model from the Hub to a search result: run the pipeline, serve the artifact, and query it."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
from openai import OpenAI

from quantgate_pipelines import Client

MODEL, NAME = "sentence-transformers/all-MiniLM-L6-v2", "minilm"
QUERY = "I can't get into my account"
DOCUMENTS = [
    "Invoices are sent on the first working day of each month.",
    "To reset a forgotten password, choose Help on the sign-in page.",
    "Parcels leave our warehouse within two days of an order.",
    "You can return unused items within thirty days for a full refund.",
]


def quantgate(*arguments: str) -> list[str]:
    print(f"\n$ quantgate {' '.join(arguments)}", flush=True)
    return [str(Path(sys.executable).with_name("quantgate")), *arguments]


def search(url: str) -> None:
    answer = OpenAI(base_url=f"{url}/v1", api_key="unused").embeddings.create(model=NAME, input=[QUERY, *DOCUMENTS])
    query, *documents = (np.array(item.embedding) for item in answer.data)
    print(f"\nSearching for: {QUERY}")
    for score, document in sorted(zip(np.array(documents) @ query, DOCUMENTS, strict=True), reverse=True):
        print(f"  {score:5.2f}  {document}")


def main() -> None:
    if status := subprocess.call(quantgate("run", MODEL, "--name", NAME)):
        sys.exit(status)
    with subprocess.Popen(quantgate("serve", NAME, "--port", "0"), stderr=subprocess.PIPE, text=True) as server:
        try:
            for line in server.stderr or ():
                print(line, end="")
                if ready := re.search(r"is ready at (\S+)", line):
                    search(ready[1])
                    break
            else:
                sys.exit("The server did not start.")
        finally:
            server.terminate()
    subprocess.run(quantgate("deploy", NAME, "--dry-run"), check=True)
    client = Client()
    print(f"\nThe report: {client.store}/{NAME}/runs/{client.history(NAME)[-1].run}/report.html")


if __name__ == "__main__":
    main()
