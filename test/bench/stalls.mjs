// Loaded into a program under measurement. At each SIGUSR2 it prints the longest stall since the last.
// A stall is the CPU between two turns of the event loop, so time spent waiting for a busy machine is none.

const read = () => {
  const { user, system } = process.cpuUsage();
  return { cpuMs: (user + system) / 1000, wallMs: performance.now() };
};

let last = read();
let longestMs = 0;

const timer = setInterval(() => {
  const now = read();
  // The collector's own threads add to the CPU, and hold nothing up.
  longestMs = Math.max(longestMs, Math.min(now.cpuMs - last.cpuMs, now.wallMs - last.wallMs));
  last = now;
}, 5).unref();

process.on("SIGUSR2", () => {
  process.stderr.write(`longest stall: ${longestMs}\n`);
  longestMs = 0;
});

// Watching costs more CPU than an idle program takes.
process.on("SIGWINCH", () => clearInterval(timer));
