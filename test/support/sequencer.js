// On a new machine jest orders files by size, and a slow one that starts late runs on alone.
const Sequencer = require('@jest/test-sequencer').default;

const SLOW = /\/(real\/output\/scenarios|real\/imports\/fresh)\.test\.ts$/;

module.exports = class SlowFirst extends Sequencer {
  sort(tests) {
    return super.sort(tests).sort((a, b) => SLOW.test(b.path) - SLOW.test(a.path));
  }
};
