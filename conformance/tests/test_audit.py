"""The audit command, and its readers of logs."""

import json
import math

import pytest
from click.testing import CliRunner
from tensorboardX.proto.event_pb2 import Event
from tensorboardX.proto.summary_pb2 import Summary
from tensorboardX.record_writer import RecordWriter

import lrparity
from lrparity._cli import main
from lrparity._logs.log import load

CALL = "transformers.get_linear_schedule_with_warmup(500, 5000)"
EXPECT = ("--expect", CALL, "--lr", "1e-5")
STEPS = range(25, 5001, 25)


def rate(tick):
    return 1e-5 * max(0, min(tick / 500, (5000 - tick) / 4500))


def rows(line, rates=rate, steps=STEPS):
    return "".join(line.format(step=step, lr=rates(step)) + "\n" for step in steps)


def table(rates=rate, steps=STEPS):
    return "step,lr\n" + rows("{step},{lr}", rates, steps)


def state(rates=rate, steps=STEPS):
    history = [{"epoch": step / 999, "learning_rate": rates(step), "step": step} for step in steps]
    history += [{"eval_loss": 0.5, "step": steps[-1]}]
    return json.dumps({"global_step": steps[-1], "log_history": history}, indent=2)


@pytest.fixture
def log(tmp_path):
    def log(content):
        path = tmp_path / "log"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return log


def audit(path, *options):
    return CliRunner().invoke(main, ["audit", str(path), *options], catch_exceptions=False)


def answer(path, *options):
    result = audit(path, *options, "--json")
    found = json.loads(result.stdout)
    assert result.exit_code == {True: 0, False: 1, None: 2}[found["follows"]]
    return found


def verdict(path, *options):
    found = answer(path, *options)
    return found["follows"], found["causes"]


FORMS = {
    "trainer state": state(),
    "trainer state, pasted": f"// My run\n```json\n{state()}\n```\n",
    "trainer state, cut off": state()[:-30],
    "lightning, with empty cells": "epoch,lr-Adam,lr-Adam-momentum,step,loss\n"
    + rows(",{lr},0.9,{step},\n0,,,{step},0.5"),
    "weights and biases": '"Step","run - lr","run - lr__MIN"\n' + rows('"{step}","{lr}","{lr}"'),
    "several groups": "step,lr-SGD/pg1,lr-SGD/pg2\n"
    + "".join(f"{step},{rate(step) / 10},{rate(step)}\n" for step in STEPS),
    "repeated steps": "step,lr\n" + rows("{step},{lr}\n{step},{lr}"),
    "resumed from an earlier step": table(steps=[*STEPS[:120], *STEPS[100:]]),
    "csv, cut off": table() + "50",
    "spreadsheet": ("step;lr\r\n" + rows("{step};{lr:.6e}\r").replace(".", ",")).encode("utf-16"),
    "json lines, cut off": rows('{{"step": {step}, "lr": {lr}}}') + '{"step": 5025, "lr": 1',
    "json lines, nested": rows('{{"step": {step}, "train": {{"lr": [{lr}]}}}}'),
    "json lines with a total": rows('{{"current_steps": {step}, "total_steps": 9, "lr": {lr}}}'),
    "console, rounded": "Starting\n" + rows("step {step:5}/5000 | loss 2.5 | lr {lr:.2e}"),
    "console, in decimals": rows("\x1b[32mINFO\x1b[0m iter: {step}, lr: {lr:.8f}"),
    "console, with a base rate": rows("Epoch(train) [1][{step}/5000] base_lr: 2e-4 lr: {lr:.4e}"),
    "console, with a tally": rows(
        "iteration {step}/5000 | learning rate: {lr:.6E} | number of skipped iterations: 1{step}"
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_is_read_whole(log, form):
    found = answer(log(FORMS[form]), *EXPECT)
    assert (found["follows"], found["causes"], found["points"]) == (True, [], len(STEPS))


def test_event_files_of_one_folder_are_one_log_even_if_cut_off(tmp_path):
    for index, steps in enumerate((STEPS[:80], STEPS[80:])):
        writer = RecordWriter(str(path := tmp_path / f"events.out.tfevents.{index}"))
        for step in steps:
            summary = Summary(value=[Summary.Value(tag="train/lr", simple_value=rate(step))])
            writer.write(Event(step=step, summary=summary).SerializeToString())
        writer.close()
    path.write_bytes(path.read_bytes()[:-5])
    found = answer(tmp_path, *EXPECT)
    assert (found["follows"], found["points"]) == (True, len(STEPS) - 1)


@pytest.mark.parametrize(
    ("header", "line"),
    [
        ("epoch,accuracy,learning_rate,loss\n", "{index},0.5,{lr},1.5"),
        ("", "Epoch {epoch}/9\n80/80 ━━━ 4s 31ms/step - loss: 0.5 - learning_rate: {lr:.4e}"),
        (
            "",
            "Epoch {epoch}: LearningRateScheduler setting learning rate to {lr}.\n"
            "Epoch {epoch}/9\n80/80 [======] - 4s 31ms/step - loss: 0.5 - lr: {lr:.4e}",
        ),
    ],
)
def test_keras_logs_count_epochs(log, header, line):
    lines = (line.format(index=n, epoch=n + 1, lr=0.01 * 0.7**n) + "\n" for n in range(9))
    found = answer(log(header + "".join(lines)))
    assert found["schedule"] == "a decay from 0.01 by the factor 0.7 at each epoch"


LONG = range(1, 20_001)
LONG_LINES = rows('{{"step": {step}, "lr": {lr}}}', math.sqrt, LONG)


@pytest.mark.parametrize(
    "text",
    [
        state(math.sqrt, LONG),
        LONG_LINES,
        LONG_LINES.replace('{"step": 9000,', '{"s\n{"step": 9000,'),
    ],
    ids=["state", "lines", "a broken line"],
)
def test_long_json_keeps_every_entry_in_order(log, text):
    read = load(log(text))
    series = read.series(*read.groups)[0]
    assert series.points.rates.tolist() == [math.sqrt(step) for step in LONG]
    assert not series.notes


def test_an_error_deep_in_long_json_names_its_line(log):
    text = state(math.sqrt, LONG).replace('"step": 15000', '"step" 15000')
    line = text[: text.index('"step" ')].count("\n") + 1
    assert f"not valid in line {line}:" in audit(log(text)).stderr


@pytest.mark.parametrize("options", [EXPECT, EXPECT[:2], ()])
def test_a_run_with_skipped_updates_follows(log, options):
    text = state(lambda step: rate(step - 2 - (step > 1700) - (step > 3600)))
    found = answer(log(text), *options)
    assert (found["follows"], found["causes"], found["lr"]) == (True, ["skipped-updates"], 1e-5)
    assert lrparity.from_call(found["call"]) == lrparity.from_call(CALL)


def test_a_departure_is_told_with_its_step_and_size(log):
    path = log(table(lambda step: rate(8 * step)))
    result = audit(path, *EXPECT)
    assert result.exit_code == 1
    assert "too-fast: 8 times too fast from step 25" in result.stdout
    (found,) = answer(path, *EXPECT)["departures"]
    assert (found["step"], found["size"], found["harmless"]) == (25, 8, False)


def test_a_fast_warm_up_is_not_taken_for_a_higher_rate(log):
    found = answer(log(state(lambda step: rate(8 * (step - 1)))), "--expect", CALL)
    assert (found["causes"], found["lr"]) == (["too-fast"], 1e-5)


def test_a_log_that_begins_at_a_resume_shows_the_restart(log):
    path = log(table(lambda step: rate(step - 2000), STEPS[80:]))
    assert verdict(path, *EXPECT) == (False, ["restarted"])


def test_a_scaled_run_departs_only_from_a_rate_that_was_given(log):
    path = log(table(lambda step: 4 * rate(step)))
    assert verdict(path, *EXPECT) == (False, ["scaled"])
    assert answer(path, "--expect", CALL)["lr"] == 4e-5


def test_an_exact_fit_is_not_rivalled_by_one_that_needs_a_skip(log):
    def held_for_a_step(step):
        return 6e-5 + 5.4e-4 * math.cos(math.pi * max(0, step - 1) / 18) ** 2

    path = log(rows("step {step} | lr {lr:.4e}", held_for_a_step, range(10)))
    assert verdict(path) == (True, [])


def test_a_loop_that_is_an_epoch_behind_is_recognised(log):
    def timm(epoch):
        done = max(0, epoch - 1)
        return 1e-6 + done * 99e-6 / 5 if done < 5 else 1e-4 * math.cos(math.pi * done / 60) ** 2

    found = answer(log(rows('{{"train_lr": {lr}, "epoch": {step}}}', timm, range(30))))
    assert lrparity.from_call(found["call"], lr=found["lr"]).rates(29) == pytest.approx(
        [timm(epoch) for epoch in range(1, 30)]
    )


@pytest.mark.parametrize(
    ("text", "options", "why"),
    [
        (table(steps=[25, 50]), EXPECT, "only 2 rates"),
        (table(steps=[25]), (), "too few rates"),
        (table(steps=STEPS[:10]), (), "more than one schedule"),
        (table(lambda step: 2 + math.sin(step * step)), (), "no schedule"),
    ],
    ids=["two", "one", "warm-up", "noise"],
)
def test_it_says_why_it_cannot_tell(log, text, options, why):
    found = answer(log(text), *options)
    assert found["follows"] is None
    assert why in found["summary"]


def test_a_frameworks_known_bug_is_expected_unless_documented(log):
    path = log(table(lambda step: 0.1 ** (step // 3), range(12)))
    options = "--expect", "mindspore.StepLR(3)", "--lr", "1"
    assert verdict(path, *options) == (True, [])
    found = answer(path, *options, "--documented")
    assert found["follows"] is False
    assert found["findings"]


def test_ambiguous_columns_are_listed_and_one_is_chosen(log):
    path = log("step,lr_g,lr_d\n" + rows("{step},{lr},2e-5"))
    result = audit(path, *EXPECT)
    assert result.exit_code == 2
    assert "--column 'lr_g'\n  --column 'lr_d'" in result.stderr
    assert answer(path, *EXPECT, "--column", "lr_g")["follows"] is True
    assert answer(path, *EXPECT, "--column", "lr_d")["follows"] is False


def test_columns_of_any_name_can_be_chosen(log):
    path = log("tick,eta\n" + rows("{step},{lr}"))
    assert verdict(path, *EXPECT, "--column", "eta", "--column", "tick") == (True, [])


def test_the_plot_marks_the_departure(log, tmp_path):
    path, picture = log(table(lambda step: rate(min(step, 2000)))), tmp_path / "audit.svg"
    assert audit(path, *EXPECT, "--plot", str(picture)).exit_code == 1
    assert "frozen: stuck at" in picture.read_text()


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", (), "it is empty"),
        ("step,lr\n", (), "no entry with a step and a rate"),
        (b"\x1f\x8b\x08\0\0\0\0\0\0\x03" * 9, (), "neither text nor an event file"),
        ("step,loss\n1,0.5\n", (), "no column of rates was found; it has step, loss"),
        ("lr,loss\n0.1,0.5\n", (), "no column of steps"),
        ("{'loss': 1.0, 'learning_rate': 0.1, 'epoch': 0.5}\n", (), "give its trainer_state.json"),
        ("step,lr\n1,0.1\n2,fast\n", (), "holds 'fast', which is no number"),
        ("step,lr\n-1,0.1\n", (), "not a whole number"),
        ("step,lr\n1,0.1\n2,0.1,7\n", (), "more cells than the header"),
        ("step,lr\n1,0.1\n", ("--column", "rate"), "no column rate"),
        ("step,lr\n1,0.1\n", ("--documented",), "no use without --expect"),
        ("step,lr\n1,0.1\n", ("--expect", "torch.StepRL(3)"), "StepLR"),
    ],
)
def test_bad_input_gets_an_error(log, content, options, message):
    result = audit(log(content), *options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_missing_log_and_a_folder_without_one_are_errors(tmp_path):
    assert "No such file" in audit(tmp_path / "absent").stderr
    assert "holds no trainer_state.json" in audit(tmp_path).stderr


SCHEDULE = lrparity.from_call(CALL, lr=1e-5)


def test_assert_follows_allows_for_rounding_only_if_told():
    logged = [float(f"{rate(step):.3e}") for step in STEPS]
    with pytest.raises(AssertionError, match="the rates do follow it with digits=4"):
        lrparity.assert_follows(logged, SCHEDULE, steps=STEPS)
    lrparity.assert_follows(logged, SCHEDULE, steps=STEPS, digits=4)
    with pytest.raises(AssertionError):
        lrparity.assert_follows(logged, SCHEDULE, steps=STEPS, digits=5)
    with pytest.raises(ValueError, match="digits must be from 1"):
        lrparity.assert_follows(logged, SCHEDULE, steps=STEPS, digits=0)


@pytest.mark.parametrize(
    "tick",
    [lambda t: 8 * t, lambda t: t - 2 - (t > 1700) - (t > 3600), lambda t: t % 3000],
    ids=["too-fast", "skipped-updates", "restarted"],
)
def test_assert_follows_fails_in_the_audits_words(log, tick):
    (departure,) = answer(log(table(lambda t: rate(tick(t)))), *EXPECT)["departures"]
    with pytest.raises(AssertionError, match=departure["description"]):
        lrparity.assert_follows(lambda t: rate(tick(t)), SCHEDULE, steps=STEPS, digits=6)


@pytest.mark.parametrize(
    ("cuts", "cause"),
    [((30, 60), "wrong-length"), ((40, 70), "wrong-length"), ((45, 85), "late")],
)
def test_stairs_of_another_width_are_no_lag(log, cuts, cause):
    text = rows("{step},{lr}", lambda epoch: 0.1 ** sum(epoch >= cut for cut in cuts), range(100))
    expect = "--expect", "torch.StepLR(40)", "--lr", "1"
    done = audit(log(f"epoch,lr\n{text}"), *expect, "--json")
    assert (done.exit_code, json.loads(done.stdout)["causes"]) == (1, [cause])


def test_a_restart_in_the_first_steps_is_not_taken_for_skipped_updates(log):
    path = log(table(lambda step: 0.5 ** (step % 6), range(12)))
    assert (
        "  restarted: " in audit(path, "--expect", "torch.ExponentialLR(0.5)", "--lr", "1").stdout
    )
