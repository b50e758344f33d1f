mod cases;
mod limits;
mod properties;
mod records;
