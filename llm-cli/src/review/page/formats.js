// The values of `format` that the library enforces, as `llm-core/src/dynamic/import/formats.rs` has them.

const DATE = String.raw`\d{4}-\d\d-\d\d`;
const TIME = String.raw`([01]\d|2[0-3]):[0-5]\d:([0-5]\d|60)(\.\d+)?`;
const OFFSET = String.raw`([Zz]|[+-]([01]\d|2[0-3]):[0-5]\d)`;
const HOST = '[0-9A-Za-z]([0-9A-Za-z-]{0,61}[0-9A-Za-z])?';
const WORD = "[0-9A-Za-z!#$%&'*+/=?^_`{|}~-]+";
const OCTET = String.raw`(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)`;

/** @param {string} pattern @returns {(text: string) => boolean} */
function whole(pattern) {
  const regex = new RegExp(`^(?:${pattern})$`);
  return text => regex.test(text);
}

/** A day that the calendar has, and then a pattern. @param {string} rest @returns {(text: string) => boolean} */
function dayAnd(rest) {
  const fits = whole(DATE + rest);
  return text => fits(text) && text.startsWith(new Date(text.slice(0, 10)).toJSON()?.slice(0, 10) ?? 'no day');
}

/** What each format is to a person, and its test. @type {Map<string | undefined, [string, (text: string) => boolean]>} */
const FORMATS = new Map([
  ['date', ['a date, such as 2027-03-15', dayAnd('')]],
  ['date-time', ['a date and a time, such as 2027-03-15T14:30:00Z', dayAnd(`[Tt]${TIME}${OFFSET}`)]],
  ['time', ['a time, such as 14:30:00', whole(`${TIME}${OFFSET}?`)]],
  ['partial-time', ['a time, such as 14:30:00', whole(TIME)]],
  ['partial-date-time', ['a date and a time, such as 2027-03-15T14:30:00', dayAnd(`[Tt]${TIME}`)]],
  ['zoned-date-time', [
    'a date and a time, such as 2027-03-15T14:30:00+01:00[Europe/Paris]',
    dayAnd(String.raw`[Tt]${TIME}${OFFSET}?\[[\w/:+-]+\]`),
  ]],
  ['duration', [
    'a duration, such as P1DT2H30M',
    whole(String.raw`P(?!$)(\d+Y)?(\d+M)?(\d+W)?(\d+D)?(T(?!$)(\d+H)?(\d+M)?(\d+(\.\d+)?S)?)?`),
  ]],
  ['uuid', ['a UUID', whole('[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}')]],
  ['uri', ['an address, such as https://example.com', whole('[A-Za-z][0-9A-Za-z+.-]*:[^\\s\\x00-\\x1f"<>\\\\^`{|}]*')]],
  ['email', ['an email address', whole(String.raw`${WORD}(\.${WORD})*@${HOST}(\.${HOST})*`)]],
  ['hostname', ['the name of a host', whole(String.raw`(?!.{254})${HOST}(\.${HOST})*`)]],
  ['ipv4', ['an IPv4 address', whole(String.raw`${OCTET}(\.${OCTET}){3}`)]],
  ['ipv6', ['an IPv6 address', text => /^[0-9A-Fa-f:.]+$/.test(text) && URL.canParse(`http://[${text}]`)]],
]);

/** @param {Schema} schema */
function formatOf(schema) {
  return schema.format ?? schema['x-format'];
}

/** A pattern that only Rust can read is not held against the person. @param {string} pattern @param {string} text */
function matches(pattern, text) {
  // Without the flag, JavaScript knows no `\p{L}`. With it, it refuses needless escapes such as `\-`.
  for (const flags of ['u', '']) {
    try {
      return new RegExp(pattern, flags).test(text);
    } catch {
      continue;
    }
  }
  return true;
}
