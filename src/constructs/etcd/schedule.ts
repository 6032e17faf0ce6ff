import { ErrorContext, invalid } from '../../core/errors';

const WORDS = ['minutely', 'hourly', 'daily', 'weekly', 'monthly'];
const DAY = '(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)';
const CALENDAR = new RegExp(
  `^(?:${DAY}(?:,${DAY})* |Mon\\.\\.Fri )?(?:\\*-([^- ]+)-([^- ]+) )?([^: ]+):([^: ]+)(?::([^: ]+))?(?: UTC)?$`,
);
/** Month, day, hour, minute and second. */
const RANGES = [
  [1, 12],
  [1, 31],
  [0, 23],
  [0, 59],
  [0, 59],
];

/** The common forms of systemd's OnCalendar. A timer with a wrong one would never start. */
export function requireSchedule(place: ErrorContext, field: string, schedule: string): string {
  const parts = CALENDAR.exec(schedule)?.slice(1);
  if (!WORDS.includes(schedule) && !parts?.every((part, index) => fits(part, RANGES[index]))) {
    const remedy = `Use ${WORDS.join(', ')}, or a systemd calendar time such as "03:30", "0/6:00" or "Sun 04:00 UTC".`;
    throw invalid(place, field, schedule, remedy);
  }
  return schedule;
}

function fits(part: string | undefined, [min, max]: number[]): boolean {
  if (part === undefined || part === '*') {
    return true;
  }
  return part.split(',').every((item) => {
    const [, start, step = '0'] = /^(\d{1,2})(?:\/([1-9]\d?))?$/.exec(item) ?? [];
    return Number(start) >= min && Number(start) + Number(step) <= max;
  });
}
