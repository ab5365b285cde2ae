"""Trains one network under each allocator, in a process of its own, and compares the runs.

Usage: gpu_training.py [--rehearse]
The losses must be the same. A rehearsal is a few steps on the CPU, which only checks this script.
"""

import contextlib
import json
import os
import subprocess
import sys
import time

import mc_runtime as mc
import torch

REHEARSAL = "--rehearse" in sys.argv
DEVICE, WARM_UP, STEPS, BATCH = ("cpu", 1, 2, 2) if REHEARSAL else ("cuda", 20, 100, 32)
MODES = ["PyTorch"] if REHEARSAL else ["PyTorch", "use_in_torch", "torch_mem_pool"]
WORDS, WIDTH = 1000, 256


def network():
    layer = torch.nn.TransformerEncoderLayer(WIDTH, 4, 4 * WIDTH, dropout=0, batch_first=True)
    return torch.nn.Sequential(
        torch.nn.Embedding(WORDS, WIDTH),
        torch.nn.TransformerEncoder(layer, 4),
        torch.nn.Linear(WIDTH, WORDS),
    ).to(DEVICE)


def batches():
    """Of changing lengths, and uploaded on a stream of their own, as a prefetcher does."""
    side = None if REHEARSAL else torch.cuda.Stream()
    for _ in range(WARM_UP + STEPS):
        words = torch.randint(WORDS, (BATCH, int(torch.randint(32, 384, ()))))
        if side:
            with torch.cuda.stream(side):
                words = words.pin_memory().cuda(non_blocking=True)
            torch.cuda.current_stream().wait_stream(side)
            words.record_stream(torch.cuda.current_stream())
        yield words


def train():
    torch.manual_seed(1)
    torch.use_deterministic_algorithms(True)
    torch.utils.deterministic.fill_uninitialized_memory = False
    model, losses = network(), []
    optimizer = torch.optim.AdamW(model.parameters())
    for step, words in enumerate(batches()):
        if step == WARM_UP:
            losses[-1].item()
            start = time.perf_counter()
        with torch.nn.attention.sdpa_kernel(torch.nn.attention.SDPBackend.MATH):
            scores = model(words)
        loss = torch.nn.functional.cross_entropy(scores.flatten(0, 1), words.flatten())
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(loss.detach())
    return torch.stack(losses).tolist(), (time.perf_counter() - start) / STEPS


def out_of_memory():
    with contextlib.suppress(torch.OutOfMemoryError):
        torch.empty(1 << 40, dtype=torch.uint8, device="cuda")
        raise AssertionError("a terabyte was allocated")


def graph(pool):
    source, captured = torch.zeros(1 << 20, device="cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(captured, pool=pool):
        result = (source + 1) * 2
    bystanders = [torch.full_like(source, 7) for _ in range(8)]
    source += 3
    captured.replay()
    assert (result == 8).all() and all((each == 7).all() for each in bystanders)


def cudnn_benchmark():
    with torch.backends.cudnn.flags(enabled=True, benchmark=True):
        torch.nn.Conv2d(8, 8, 3).cuda()(torch.ones(4, 8, 32, 32, device="cuda")).sum().item()


def sharing():
    torch.ones(1 << 20, device="cuda").untyped_storage()._share_cuda_()


def outcome(feature, scope):
    try:
        with scope():
            feature()
    except (RuntimeError, AssertionError) as error:
        return f"fails: {str(error).splitlines()[0]}"
    return "works"


def run(mode):
    scope, segments = contextlib.nullcontext, None
    if mode == "use_in_torch":
        mc.use_in_torch()
    elif mode == "torch_mem_pool":
        segments = mc.torch_mem_pool()

        def scope():
            return torch.cuda.use_mem_pool(segments)

    with scope():
        losses, seconds = train()
    report = {"losses": losses, "seconds": seconds, "bytes": 0, "features": {}}
    if not REHEARSAL:
        ours = mc.find_device("cuda").pool.stats().peak_reserved_bytes
        assert (ours > 0) == (mode != "PyTorch")
        report["bytes"] = ours if mode == "use_in_torch" else torch.cuda.max_memory_reserved()
        for feature in (out_of_memory, cudnn_benchmark, torch.cuda.memory_stats):
            report["features"][feature.__name__] = outcome(feature, scope)
        # A graph is given its MemPool. Sharing is last, since its failure may stay pending.
        pool = segments and segments.id
        report["features"]["graph"] = outcome(lambda: graph(pool), contextlib.nullcontext)
        report["features"]["sharing"] = outcome(sharing, scope)
    print(json.dumps(report))


def compare():
    environment = os.environ | {"CUBLAS_WORKSPACE_CONFIG": ":4096:8"}
    reports = {}
    for mode in MODES:
        command = [sys.executable, __file__, *sys.argv[1:], mode]
        output = subprocess.check_output(command, env=environment)
        reports[mode] = report = json.loads(output.splitlines()[-1])
        print(
            f"{mode:15} {report['seconds'] * 1e3:8.2f} ms a step, {report['bytes'] >> 20} MiB "
            f"reserved, loss from {report['losses'][0]:.4f} to {report['losses'][-1]:.4f}"
        )
        for feature, result in report["features"].items():
            print(f"    {feature}: {result}", flush=True)
    for mode, report in reports.items():
        torch.testing.assert_close(
            report["losses"], reports["PyTorch"]["losses"], rtol=1e-4, atol=0
        )
        assert report["losses"][-1] < report["losses"][0], f"{mode} has learnt nothing"
        for feature in () if REHEARSAL else ("out_of_memory", "graph"):
            assert report["features"][feature] == "works", f"{feature}, under {mode}"


if __name__ == "__main__":
    run(sys.argv[-1]) if sys.argv[-1] in MODES else compare()
