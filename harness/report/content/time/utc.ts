/** Every time in an incident's reports is in UTC. */
type Time = string | number;

const iso = (time: Time): string => new Date(time).toISOString();

export const dayOf = (time: Time): string => iso(time).slice(0, 10);

/** Such as `14:02:11.4`. */
export const timeOfDay = (time: Time): string => iso(time).slice(11, 21);

/** Such as `2026-03-10 14:02:11 to 14:09:40 UTC`. */
export function period(from: Time, to: Time): string {
  const toTheSecond = (time: Time): string => iso(time).slice(11, 19);
  const lastDay = dayOf(from) === dayOf(to) ? "" : `${dayOf(to)} `;
  return `${dayOf(from)} ${toTheSecond(from)} to ${lastDay}${toTheSecond(to)} UTC`;
}
