// What `entry.rs` and `mod.rs` write into the page. Only the type checker reads this file.

interface Index {
  name: string;
  digest: string;
  schemas: Schema[];
  records: Summary[];
}

interface Summary {
  position: number;
  name: string;
  state: 'failed' | 'doubtful' | 'supported';
}

interface Entry {
  id: string;
  text: string | null;
  schema: number;
  value: Value;
  error: string | null;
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
  span: [number, number] | null;
  page: number | null;
  confidence: number | null;
  doubtful: boolean;
}

interface Schema {
  $defs?: Record<string, Schema>;
  $ref?: string;
  anyOf?: Schema[];
  oneOf?: Schema[];
  type?: string | string[];
  enum?: unknown[];
  const?: unknown;
  default?: unknown;
  description?: string;
  format?: string;
  pattern?: string;
  minimum?: number;
  maximum?: number;
  minLength?: number;
  maxLength?: number;
  minItems?: number;
  maxItems?: number;
  items?: Schema | boolean;
  prefixItems?: Schema[];
  properties?: Record<string, Schema | boolean>;
  required?: string[];
  additionalProperties?: Schema | boolean;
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
  /** Takes an item out of its list, or an entry out of its map. */
  remove?(): void;
}

/** What a person has done to a record. */
interface Correction {
  value: Value;
  confirmed: boolean;
}
