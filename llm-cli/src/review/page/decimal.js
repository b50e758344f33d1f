// Exact arithmetic on decimal numbers.

/** The library checks no sum of numbers that are longer. */
const MAX_DIGITS = 1000;

class Decimal {
  /** The number `units / 10^places`. @param {bigint} units @param {number} places */
  constructor(units, places) {
    this.units = units;
    this.places = places;
  }

  /** A number as JSON spells it. @param {string} text */
  static read(text) {
    const match = /^(-?(?:0|[1-9]\d*))(?:\.(\d+))?(?:[eE]([+-]?\d+))?$/.exec(text);
    if (!match) return null;
    const [, whole, fraction = '', exponent = '0'] = match;
    const places = fraction.length - Number(exponent);
    if (Math.max(text.length, Math.abs(places)) > MAX_DIGITS) return null;
    const number = new Decimal(BigInt(whole + fraction), places);
    return places < 0 ? new Decimal(number.unitsAt(0), 0) : number;
  }

  /** @param {number} places No fewer than it has. */
  unitsAt(places) {
    return this.units * 10n ** BigInt(places - this.places);
  }

  /** The places that it is printed with. A lone `.0` only marks a float, and counts for none. */
  printedPlaces() {
    return this.places === 1 && this.units % 10n === 0n ? 0 : this.places;
  }

  negated() {
    return new Decimal(-this.units, this.places);
  }

  magnitude() {
    return this.units < 0n ? this.negated() : this;
  }

  /** @param {Decimal} other */
  plus(other) {
    const places = Math.max(this.places, other.places);
    return new Decimal(this.unitsAt(places) + other.unitsAt(places), places);
  }

  /** @param {Decimal} other */
  times(other) {
    return new Decimal(this.units * other.units, this.places + other.places);
  }

  /** -1 if it is less than the other, 0 if they are equal, and else 1. @param {Decimal} other */
  compare(other) {
    return Math.sign(Number(this.plus(other.negated()).units));
  }

  /** @param {Decimal} unit */
  isMultipleOf(unit) {
    const places = Math.max(this.places, unit.places);
    return this.unitsAt(places) % unit.unitsAt(places) === 0n;
  }

  /** With at most `places` places. @param {number} places @param {'away from zero' | 'to even'} tie @returns {Decimal} */
  rounded(places, tie) {
    if (this.places <= places) return this;
    if (this.units < 0n) return this.negated().rounded(places, tie).negated();
    const step = 10n ** BigInt(this.places - places);
    const kept = this.units / step;
    const twiceTheRest = 2n * (this.units % step);
    const goesUp = twiceTheRest > step || (twiceTheRest === step && (tie !== 'to even' || kept % 2n === 1n));
    return new Decimal(goesUp ? kept + 1n : kept, places);
  }

  toString() {
    const digits = String(this.magnitude().units).padStart(this.places + 1, '0');
    const point = digits.length - this.places;
    return `${this.units < 0n ? '-' : ''}${digits.slice(0, point)}${this.places ? '.' : ''}${digits.slice(point)}`;
  }
}
