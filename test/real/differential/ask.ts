import { Trial } from '../../support/trial';
import { Host, Verdict } from './host';

/** The programs wait about as long as they work, so this many keep two cores busy. */
const HOSTS = 4;

/** What the real programs make of each trial. All are of one version. */
export async function askPrograms(trials: Trial[]): Promise<Verdict[]> {
  const verdicts: Verdict[] = [];
  let next = 0;
  const work = async () => {
    const host = await Host.create(trials[0].version);
    try {
      while (next < trials.length) {
        const index = next++;
        verdicts[index] = await host.ask(trials[index]);
      }
    } finally {
      await host.close();
    }
  };
  await Promise.all(Array.from({ length: HOSTS }, work));
  return verdicts;
}
