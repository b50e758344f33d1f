mod cases;
mod limits;
mod promise;
mod properties;
mod records;
mod types;
