// What the Rust code beside this folder writes into the page, and what the scripts pass around.
// Only the type checker reads this file.

interface Index {
  name: string;
  records: Summary[];
}

interface Summary {
  position: number;
  /** What its correction is stored under. */
  key: string;
  /** Of the results up to here, as release 0.2.0 had it. */
  digest: string;
  name: string;
  state: 'failed' | 'doubtful' | 'supported';
}

interface Shown {
  entry: Entry;
  has_own_id: boolean;
  place: string;
  error: string;
  mentions: Record<'numbers' | 'dates' | 'times', Mention[]>;
}

/** Its start and its end in the text, and one reading of it. */
type Mention = [number, number, string];

type Span = [number, number];

interface Pictures {
  count: number;
  /** Each page's number, and its JPEG in Base64. */
  pages: [number, string][];
}

interface Entry {
  id: string;
  text: string | null;
  schema: number;
  value: Value;
  withheld: { path: string; text: string; found: Found }[];
}

type Value = Leaf | List | Members | null;

interface Leaf {
  kind: 'string' | 'number' | 'boolean';
  text: string;
  /** A value that a person wrote has none. */
  found: Found | null;
}

interface List {
  kind: 'array';
  items: Value[];
}

interface Members {
  kind: 'object';
  members: [string, Value][];
}

interface Found {
  verdict: string;
  span: Span | null;
  page: number | null;
  confidence: number | null;
  doubtful: boolean;
}

interface Schema {
  $defs?: Record<string, Schema>;
  $ref?: string;
  anyOf?: Schema[];
  oneOf?: Schema[];
  allOf?: (Schema | boolean)[];
  not?: Schema | boolean;
  if?: Schema | boolean;
  then?: Schema | boolean;
  else?: Schema | boolean;
  type?: string | string[];
  enum?: unknown[];
  const?: unknown;
  default?: unknown;
  description?: string;
  format?: string;
  pattern?: string;
  'x-format'?: string;
  'x-equals'?: string;
  minimum?: number | bigint;
  maximum?: number | bigint;
  exclusiveMinimum?: number | bigint;
  exclusiveMaximum?: number | bigint;
  multipleOf?: number | bigint;
  minLength?: number;
  maxLength?: number;
  minItems?: number;
  maxItems?: number;
  uniqueItems?: boolean;
  minProperties?: number;
  maxProperties?: number;
  items?: Schema | boolean;
  prefixItems?: Schema[];
  properties?: Record<string, Schema | boolean>;
  required?: string[];
  additionalProperties?: Schema | boolean;
  patternProperties?: Record<string, Schema | boolean>;
  propertyNames?: Schema | boolean;
  dependentSchemas?: Record<string, Schema | boolean>;
}

/** A schema with one type, and no reference or choice of its own. */
interface Form extends Schema {
  type: string;
}

/** A place for one value, which the page can change. */
interface Slot {
  name: string;
  path: string;
  schema: Schema;
  required: boolean;
  get(): Value;
  set(value: Value): void;
  /** Takes an entry out of its map. */
  remove?(): void;
}

/** What a person has done to a record. */
interface Correction {
  value: Value;
  confirmed: boolean;
}

/** What a list needs of the editor that it is drawn in. */
interface Canvas {
  root: Schema;
  shown: Map<string, number>;
  draw(): void;
  field(slot: Slot, place?: 'in a table'): HTMLElement;
  reshape(change: () => void, path?: string): void;
}

/** A line of a file of samples. */
interface Sample {
  id: string | null;
  text: string | null;
  value: Value;
}

interface Problem {
  path: string;
  /** It follows the field's name, such as `is required`. */
  text: string;
  isSum?: boolean;
}

/** A value that some words may mean. */
interface Reading {
  text: string;
  span: Span;
}

interface Marking {
  span: Span;
  path: string;
  style: string;
}

type Formula =
  | { number: Decimal }
  | { keys: string[] }
  | { rows: Formula }
  | { factors: Formula[] }
  | { added: Formula[]; taken: Formula[] };

/** A value with its schema. */
interface Place {
  value: Value;
  schema: Schema;
}

/** The result of a formula, or of a part of one, and the places that its operands suggest it is printed with. */
interface Amount {
  value: Decimal;
  places: number;
}
