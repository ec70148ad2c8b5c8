"""How closely the mission lanes kept to the mission loop, by their journals."""

from collections.abc import Sequence
from statistics import mean

from m1nd_lab.rounds.blinded.collecting import Outcome
from m1nd_lab.rounds.blinded.journals import PACKET_PARTS, ToolUse
from m1nd_lab.rounds.blinded.records import MISSION, MISSION_STEPS, MissionUsage
from m1nd_lab.store.record import Record
from m1nd_lab.text.blocks import Block, Picture, Table
from m1nd_lab.text.charts import BarGroup, Bars


class MissionLane(Record, frozen=True):
    """`unconfirmed_steps` are those that the lane reports and its journal lacks."""

    lane_id: str
    why_not_evaluable: str | None
    steps: list[str]
    unconfirmed_steps: list[str]
    direct_proof_switches: int
    proof_packet_completeness: float
    proof_packet_lacks: list[str]


class MissionArm(Record, frozen=True):
    """`adherence` gives, by step, the share of evaluable lanes that took it."""

    fully_evaluable: bool
    adherence: dict[str, float | None]
    direct_proof_switches: int | None
    proof_packet_completeness: float | None
    lanes: list[MissionLane]

    def blockers(self) -> list[str]:
        broken = "; ".join(f"{one.lane_id} {one.why_not_evaluable}" for one in self.lanes if one.why_not_evaluable)
        return [f"The mission arm is not fully evaluable: {broken}."] if broken else []

    def blocks(self) -> list[Block]:
        groups = [BarGroup(step, [share]) for step, share in self.adherence.items() if share is not None]
        rows = [
            (
                one.lane_id, ", ".join(one.steps), ", ".join(one.unconfirmed_steps) or "none",
                one.direct_proof_switches, ", ".join(one.proof_packet_lacks) or "nothing",
            )
            for one in self.lanes
            if not one.why_not_evaluable
        ]  # fmt: skip
        columns = ("lane", "steps in its journal", "only claimed", "switches to direct proof", "packet lacks")
        chart = Picture("bars", Bars("Mission lanes that took each step", ["lanes"], groups, "{:.0%}", 1))
        return [chart, Table(columns, rows, "Missions")] if rows else []


def mission_arm(outcomes: Sequence[Outcome]) -> MissionArm | None:
    lanes = [_lane(outcome) for outcome in outcomes if outcome.lane.mode == MISSION]
    if not lanes:
        return None
    sound = [lane for lane in lanes if not lane.why_not_evaluable]
    if not sound:
        return MissionArm(False, dict.fromkeys(MISSION_STEPS), None, None, lanes)
    return MissionArm(
        len(sound) == len(lanes),
        {step: round(sum(step in lane.steps for lane in sound) / len(sound), 4) for step in MISSION_STEPS},
        sum(lane.direct_proof_switches for lane in sound),
        round(mean(lane.proof_packet_completeness for lane in sound), 4),
        lanes,
    )


def _lane(outcome: Outcome) -> MissionLane:
    use = outcome.tool_use or ToolUse()
    usage = (outcome.result and outcome.result.mission_control_usage) or MissionUsage()
    claimed = {step.removeprefix("mission_") for step in usage.steps_used}
    faults = (
        (not outcome.result, "has no result that counts"),
        (use.is_damaged, "has a damaged journal"),
        (not usage.mission_id, "did not fill mission_control_usage"),
        (usage.mission_id not in use.mission_ids, "names a mission that its journal does not hold"),
    )
    return MissionLane(
        outcome.lane.lane_id,
        next((words for is_so, words in faults if is_so), None),
        [step for step in MISSION_STEPS if step in use.mission_steps],
        [step for step in MISSION_STEPS if step in claimed - use.mission_steps],
        use.direct_proof_switches,
        len(use.packet_parts) / len(PACKET_PARTS),
        [part for part in PACKET_PARTS if part not in use.packet_parts],
    )
