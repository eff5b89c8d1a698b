"""OpenVINO GenAI's continuous batching, in process. chat.py runs this in an environment of its own.

Its arguments are the model's folder and its settings as JSON. Each line of input is a round, and gets a line back.
"""

import itertools
import json
import sys
import time

import openvino_genai as genai

settings = json.loads(sys.argv[2])
scheduler = genai.SchedulerConfig()
scheduler.max_num_batched_tokens, scheduler.cache_size = settings.pop("batch_tokens"), 2
scheduler.enable_prefix_caching = True
pipeline = genai.ContinuousBatchingPipeline(sys.argv[1], scheduler, "CPU", settings)
greedy = pipeline.get_config()
greedy.do_sample, greedy.max_new_tokens, greedy.apply_chat_template = False, 64, False
numbers = itertools.count()
print("ready", flush=True)

for line in sys.stdin:
    clients, chats = json.loads(line)
    began, running, tokens = time.perf_counter(), [], 0
    while chats or running:
        while chats and len(running) < clients:
            prompt = pipeline.get_tokenizer().apply_chat_template(chats.pop(0), True)
            running.append(pipeline.add_request(next(numbers), prompt, greedy))
        pipeline.step()
        for done in [each for each in running if each.get_status() != genai.GenerationStatus.RUNNING]:
            tokens += len(done.read_all()[0].generated_ids)
            running.remove(done)
    print(json.dumps([time.perf_counter() - began, tokens]), flush=True)
