//! Runs a type over sample inputs and reports how it fares.
