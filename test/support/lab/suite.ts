import { Lab } from './lab';
import { PATIENCE } from './until';

const TIMEOUT = 4 * PATIENCE;

export type LabStep = (lab: Lab) => Promise<void>;

/**
 * Gives the enclosing `describe`, or the file, one lab that `setUp` fills. Returns the function to
 * use in place of `test`. The logs are kept if any of those tests fails or runs out of time.
 */
export function labSuite(name: string, setUp: LabStep): (title: string, body: LabStep) => void {
  let lab: Lab | undefined;
  let unfinished = 0;
  const tracked = (step: LabStep) => async () => {
    unfinished++;
    await step((lab ??= await Lab.start(name)));
    unfinished--;
  };

  beforeAll(tracked(setUp), TIMEOUT);
  afterAll(async () => {
    await lab?.stop({ keepLogs: unfinished > 0 });
    if (lab && unfinished > 0) {
      process.stderr.write(`The logs of the lab "${name}" are in ${lab.keptLogs}\n`);
    }
  }, TIMEOUT);
  return (title, body) => test(title, tracked(body), TIMEOUT);
}
