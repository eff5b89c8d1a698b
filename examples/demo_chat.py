"""Take a language model from the Hub to a streamed answer."""

from openai import OpenAI

from steps import release, report, serving

MODEL, NAME = "HuggingFaceTB/SmolLM2-360M-Instruct", "smollm"
QUESTION = "Why are there two high tides a day? Answer in two sentences."


def main() -> None:
    # This is the recipe that wins. Trying the five GGUF ones too would treble the wait.
    release(MODEL, NAME, "--recipes", "onnx-int8")
    with serving(NAME) as url:
        print(f"\n> {QUESTION}")
        for chunk in OpenAI(base_url=f"{url}/v1", api_key="unused").chat.completions.create(
            model=NAME, messages=[{"role": "user", "content": QUESTION}], temperature=0, max_tokens=120, stream=True
        ):
            print(chunk.choices[0].delta.content or "", end="", flush=True)
    print(f"\n\nThe report: {report(NAME)}")


if __name__ == "__main__":
    main()
