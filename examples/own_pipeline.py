"""Your own training step, and then quantgate's. Run this file to write train-and-gate.yaml, and upload that."""

from kfp import compiler, dsl

from quantgate_pipelines import quantize_and_gate
from quantgate_pipelines.images import PIPELINE_IMAGE


@dsl.component(base_image=PIPELINE_IMAGE, install_kfp_package=False)
def train(base: str, model: dsl.Output[dsl.Model]) -> None:
    """A few steps on model-written pairs, in place of your real training."""
    import torch
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.losses import MultipleNegativesRankingLoss

    questions = ["I cannot sign in", "Where is my parcel?", "I was charged twice"]
    articles = ["Resetting your password", "Tracking an order", "Refunds for duplicate payments"]
    encoder = SentenceTransformer(base, device="cpu").train()
    loss, optimizer = MultipleNegativesRankingLoss(encoder), torch.optim.AdamW(encoder.parameters(), lr=2e-5)
    for _ in range(5):
        loss([encoder.preprocess(texts) for texts in (questions, articles)], None).backward()
        optimizer.step()
        optimizer.zero_grad()
    encoder.save(model.path, create_model_card=False)


@dsl.pipeline(name="train-and-gate")
def train_and_gate(base: str = "sentence-transformers/all-MiniLM-L6-v2", reindex: bool = False):
    quantize_and_gate(train(base=base).output, name="helpdesk", recipes="onnx-int8", reindex=reindex)


if __name__ == "__main__":
    compiler.Compiler().compile(train_and_gate, "train-and-gate.yaml")
