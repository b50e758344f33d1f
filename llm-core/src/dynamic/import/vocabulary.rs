//! The keywords of JSON Schema, by what becomes of them.

const ENFORCED: &str = "type enum const minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength \
    maxLength pattern format items prefixItems additionalItems minItems maxItems uniqueItems properties \
    patternProperties additionalProperties required propertyNames minProperties maxProperties dependencies \
    dependentRequired dependentSchemas $ref allOf anyOf oneOf not if then else";
pub const REFUSED: &str = "contains unevaluatedItems unevaluatedProperties $dynamicRef $recursiveRef \
    extends disallow divisibleBy";
const ANNOTATIONS: &str = "title description default examples definitions deprecated readOnly writeOnly \
    contentEncoding contentMediaType contentSchema";

pub fn is_among(key: &str, keywords: &str) -> bool {
    keywords.split(' ').any(|keyword| keyword == key)
}

pub fn is_constraint(key: &str) -> bool {
    is_among(key, ENFORCED) || is_among(key, REFUSED)
}

pub fn is_annotation(key: &str) -> bool {
    key.starts_with('$') || key.starts_with("x-") || is_among(key, ANNOTATIONS)
}
