//! One struct an intent. Every contender gets the same fields and descriptions; each has its own
//! copy of the structs, because two of the derives claim the `llm` attribute.

macro_rules! intents {
    ($($name:ident $about:tt { $($slot:ident $description:tt)* })*) => {
        #[allow(non_snake_case)]
        pub mod our_types {$(
            #[doc = $about]
            #[derive(serde::Serialize, serde::Deserialize, llm_runtime::LlmOutput)]
            pub struct $name {$(#[doc = $description] $slot: Option<String>,)*}
        )*}

        /// The slots of an intent.
        pub fn slots(intent: &str) -> &'static [&'static str] {
            match intent {
                $(stringify!($name) => &[$(stringify!($slot)),*],)*
                _ => &[],
            }
        }

        #[allow(non_snake_case)]
        pub mod schemars_types {$(
            #[doc = $about]
            #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
            pub struct $name {$(#[doc = $description] $slot: Option<String>,)*}
        )*}

        #[allow(non_snake_case)]
        pub mod rstructor_types {$(
            #[derive(serde::Serialize, serde::Deserialize, rstructor::Instructor)]
            #[llm(description = $about)]
            pub struct $name {$(#[llm(description = $description)] $slot: Option<String>,)*}
        )*}
    };
}

intents! {
    BookRestaurant "A request to book a table, in the words of the request." {
        party_size_number "Number of people."
        party_size_description "Who is coming."
        restaurant_name "Proper name of the restaurant."
        restaurant_type "Kind of venue."
        cuisine "Style of cooking."
        served_dish "Dish that it should serve."
        facility "Amenity that it should have."
        sort "How well rated it should be."
        timeRange "Date or time."
        spatial_relation "How near or far."
        poi "Landmark or personal place."
        city "City or town."
        state "US state."
        country "Country."
    }
    GetWeather "A question about the weather, in the words of the question." {
        condition_description "Weather condition asked about."
        condition_temperature "Word for how hot or cold."
        timeRange "Date or time."
        spatial_relation "How near or far."
        current_location "Words for where the speaker is."
        geographic_poi "Park or other landmark."
        city "City or town."
        state "US state."
        country "Country."
    }
    RateBook "A rating of a book, in the words of the request." {
        object_name "Title of the work."
        object_select "Word that points to an unnamed work."
        object_type "Kind of work."
        object_part_of_series_type "Word for a series of works."
        rating_value "Rating given."
        best_rating "Highest possible rating."
        rating_unit "Unit of the rating."
    }
}

/// Calls a function that is generic over the intent, with the struct that `$intent` names.
macro_rules! for_intent {
    ($intent:expr, $types:ident, $function:ident $arguments:tt) => {{
        use $crate::intents::$types::*;
        match $intent {
            "BookRestaurant" => $function::<BookRestaurant> $arguments.await,
            "GetWeather" => $function::<GetWeather> $arguments.await,
            _ => $function::<RateBook> $arguments.await,
        }
    }};
}
pub(crate) use for_intent;
