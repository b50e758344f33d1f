//! Joins the answers for the parts of a type.

use crate::decide::verdict::Leaf;
use crate::equality::key;
use llm_core::__private::Data;
use llm_core::Path;

/// Adds a part to the whole. Both may have some fields of each item of a list, and then share the first field.
/// If they have different items, it gives the path of the list.
pub fn join(whole: &mut Leaf, part: Leaf) -> Result<(), Path> {
    match (&mut whole.data, part.data) {
        (Data::Null, data) => *whole = Leaf { data, ..part },
        (Data::Object(members), Data::Object(others)) => {
            for [name, value] in others {
                match members.iter_mut().find(|[known, _]| known.text() == name.text()) {
                    Some([_, own]) => join(own, value)?,
                    None => members.push([name, value]),
                }
            }
        }
        (Data::List(items), Data::List(others)) => {
            let first_field = |item: &Leaf| item.parts().get(1).map(key);
            if !items.iter().map(first_field).eq(others.iter().map(first_field)) {
                return Err(part.path);
            }
            items.iter_mut().zip(others).try_for_each(|(item, other)| join(item, other))?;
        }
        _ => {}
    }
    Ok(())
}
