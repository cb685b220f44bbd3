export function minutesIn(duration) {
  const match = /^(\d+)([hm])$/.exec(duration);
  if (!match) throw new Error(`"${duration}" is not a duration`);
  return Number(match[1]) * (match[2] === 'h' ? 60 : 1);
}
