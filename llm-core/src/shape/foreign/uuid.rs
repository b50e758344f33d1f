crate::shape::std_types::parsed!(uuid::Uuid, Some("uuid"));
