"""Prometheus metrics. Every series carries the model's name and the artifact's digest."""

import dataclasses
import time
from collections.abc import Callable, Iterator

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from quantgate_runtime import __version__
from quantgate_runtime.api.service import Service
from quantgate_runtime.throttling import Throttling

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120)
_TOTALS = {
    "batches": "Runs of the model.",
    "inputs": "Inputs that have run.",
    "tokens": "Tokens that have run, without padding.",
    "padded_tokens": "Tokens that have run, with padding.",
    "prompt_tokens": "Tokens in the prompts that have started.",
    "prefix_hit_tokens": "Prompt tokens that came from the cache.",
    "generated_tokens": "Tokens that have been generated.",
    "preemptions": "Answers that were set back for lack of cache.",
    "guessed_tokens": "Tokens that were guessed from earlier text, and run ahead.",
    "guess_hit_tokens": "Those of them that were right.",
}
_GAUGES = {
    "inputs_in_flight": "Inputs that are queued or running.",
    "sequences_running": "Answers that hold a slot.",
    "sequences_waiting": "Answers that wait for a slot.",
    "cache_tokens": "Tokens held in all slots.",
    "cache_capacity_tokens": "Tokens that the slots can hold.",
}
_THROTTLING = {
    "periods": "Periods of the CPU limit in which the container ran.",
    "throttled_periods": "Periods in which the CPU limit stopped it.",
    "throttled_seconds": "Time for which the CPU limit stopped it.",
}
_TIMINGS = {
    "queue": "Time that an answer waited for a slot.",
    "time_to_first_token": "Time from a request's admission to its first token.",
    "time_between_tokens": "Time from one token of an answer to the next.",
}


class Metrics(Collector):
    def __init__(self, service: Service) -> None:
        self._service = service
        self._labels = {"model": service.name, "digest": service.card.digest}
        self._in_flight = 0
        # A gauge is seen only at each scrape. The rate of its integral is its true mean.
        self._in_flight_seconds = self._counted_until = 0.0
        self.registry = CollectorRegistry()
        self.registry.register(self)
        ProcessCollector(registry=self.registry)
        self._requests = Counter(
            "quantgate_requests",
            "Inference requests, by protocol and HTTP status.",
            [*self._labels, "protocol", "status"],
            registry=self.registry,
        )
        self._seconds = Histogram(
            "quantgate_request_seconds",
            "Time to answer an inference request that succeeded.",
            [*self._labels, "protocol"],
            buckets=_SECONDS,
            registry=self.registry,
        )

    def time_generation(self) -> Callable[[str, float], None]:
        """Add the histograms for generation, and return what fills them."""
        histograms = {
            name: Histogram(
                f"quantgate_{name}_seconds", documentation, list(self._labels), buckets=_SECONDS, registry=self.registry
            ).labels(**self._labels)
            for name, documentation in _TIMINGS.items()
        }
        return lambda name, seconds: histograms[name].observe(seconds)

    def begin(self) -> float:
        began = time.perf_counter()
        self._add_in_flight(1, began)
        return began

    def end(self, began: float, protocol: str, status: int) -> None:
        ended = time.perf_counter()
        self._add_in_flight(-1, ended)
        self._requests.labels(*self._labels.values(), protocol, status).inc()
        if status == 200:
            self._seconds.labels(*self._labels.values(), protocol).observe(ended - began)

    def collect(self) -> Iterator[Metric]:
        service = self._service
        self._add_in_flight(0, time.perf_counter())
        yield self._gauge("ready", "Whether this replica should get traffic.", service.ready)
        yield self._gauge("threads", "Cores that run the model.", service.limits.threads)
        yield self._gauge("memory_limit_bytes", "The container's memory limit.", service.limits.memory)
        yield self._gauge("requests_in_flight", "Requests that are queued or running.", self._in_flight)
        yield self._counter("in_flight_seconds", "Time that requests spent queued or running.", self._in_flight_seconds)
        yield self._counter("cpu_seconds", "CPU time used.", time.process_time())
        for name, value in dataclasses.asdict(Throttling.read()).items():
            yield self._counter(f"cpu_{name}", _THROTTLING[name], value)
        if service.loaded:
            build = {"recipe": service.card.recipe, "version": __version__, "cpu": service.loaded.kernels}
            yield self._gauge("info", "What is served, and on which instruction set.", 1, **build)
            engine = service.loaded.engine
            yield from (self._gauge(name, _GAUGES[name], value) for name, value in engine.gauges().items())
            for name, value in dataclasses.asdict(engine.totals).items():
                yield self._counter(name, _TOTALS[name], value)

    def _add_in_flight(self, change: int, now: float) -> None:
        self._in_flight_seconds += self._in_flight * (now - self._counted_until)
        self._counted_until = now
        self._in_flight += change

    def _counter(self, name: str, documentation: str, value: float) -> Metric:
        family = CounterMetricFamily(f"quantgate_{name}", documentation, labels=list(self._labels))
        family.add_metric(list(self._labels.values()), value)
        return family

    def _gauge(self, name: str, documentation: str, value: float, **extra: str) -> Metric:
        labels = self._labels | extra
        family = GaugeMetricFamily(f"quantgate_{name}", documentation, labels=list(labels))
        family.add_metric(list(labels.values()), value)
        return family
