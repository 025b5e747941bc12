import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    projects: [
      { extends: true, test: { name: "main", include: ["packages/*/test/**/*.test.ts", "test/e2e/**/*.test.ts"] } },
      // Apart, because it may have to compile SQLite for that version of Node.js.
      { extends: true, test: { name: "lts", include: ["test/lts/*.test.ts"] } },
    ],
    globalSetup: "test/harness/global-setup.ts",
    setupFiles: "test/harness/seed-setup.ts",
    // Most of a test's time goes in waiting for other processes, so there are more workers than cores.
    maxWorkers: 3,
    maxConcurrency: 6,
    // These bound a hang. No test passes or fails on how fast the machine is.
    testTimeout: 240_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 60_000, interval: 50 } },
  },
});
