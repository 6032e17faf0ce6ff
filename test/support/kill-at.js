// For node's --require. It kills the process before its KILL_AT-th rename, link or removal.
const fs = require('node:fs');

let calls = 0;
for (const name of ['renameSync', 'linkSync', 'rmSync']) {
  const original = fs[name];
  fs[name] = (...args) => {
    if (++calls === Number(process.env.KILL_AT)) {
      process.kill(process.pid, 'SIGKILL');
    }
    return original(...args);
  };
}
