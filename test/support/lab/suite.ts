import { Lab } from './lab';
import { Site } from './site';
import { PATIENCE } from './until';

export type LabStep = (lab: Lab) => Promise<void>;

/**
 * Gives the enclosing `describe`, or the file, one lab that `setUp` fills. Returns the function to
 * use in place of `test`. The logs are kept if any of those tests fails or runs out of time.
 */
export function labSuite(name: string, setUp: LabStep): (title: string, body: LabStep) => void {
  return siteSuite(name, () => Lab.start(name), setUp, 4 * PATIENCE);
}

/** The same for any kind of site. */
export function siteSuite<S extends Site>(
  name: string,
  start: () => Promise<S>,
  setUp: (site: S) => Promise<void>,
  timeout: number,
): (title: string, body: (site: S) => Promise<void>) => void {
  let lab: S | undefined;
  let unfinished = 0;
  const tracked = (step: (site: S) => Promise<void>) => async () => {
    unfinished++;
    await step((lab ??= await start()));
    unfinished--;
  };

  beforeAll(tracked(setUp), timeout);
  afterAll(async () => {
    await lab?.stop({ keepLogs: unfinished > 0 });
    if (lab && unfinished > 0) {
      process.stderr.write(`The logs of the lab "${name}" are in ${lab.keptLogs}\n`);
    }
  }, timeout);
  return (title, body) => test(title, tracked(body), timeout);
}
