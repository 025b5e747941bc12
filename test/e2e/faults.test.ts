import { FAULT_RUN_FLAGS, runFaults } from "../harness/fault-run.ts";
import { TestHub } from "../harness/fleetstat.ts";
import { Dice, SEED } from "../harness/seeded.ts";
import { test } from "../harness/testing.ts";

/** `ROUNDS=1000 npm test -- faults` is the long run. A round mostly waits, so several fleets share them. */
const ROUNDS = Number(process.env.ROUNDS ?? 10);
const FLEETS = ROUNDS >= 100 ? 5 : 1;

test.concurrent.for([...Array(FLEETS).keys()])(
  "fleet %i loses nothing through cuts, stalls and kills",
  { timeout: ROUNDS * 30_000 },
  async (fleet, { expect, sandbox }) => {
    const hub = await TestHub.start(sandbox, FAULT_RUN_FLAGS);
    const tried = await runFaults({
      sandbox,
      hubs: [hub],
      dice: new Dice(SEED * 100 + fleet),
      rounds: ROUNDS / FLEETS,
    });
    if (FLEETS > 1) console.log(tried);
    expect(Object.keys(tried)).toHaveLength(5);
  },
);
