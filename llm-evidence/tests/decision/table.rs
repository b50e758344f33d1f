//! The whole decision, with a row for each kind of candidate and trace. `row.rs` says how to read one.

#[test]
fn each_kind_of_candidate_and_trace() {
    crate::row::check(
        r#"
    # 1. THE MODEL'S REPLY. A value stands if the input has a trace of it, and code finds most traces alone.

    # The very words, in any case.
    type   name: text
    input  Herr MÜLLER
    reply  {"name": "Müller"}
    gives  name "Müller" Quoted «MÜLLER»

    # The same quantity or currency in another spelling.
    type   currency: text, total: number
    input  Summe 1.300,55 €
    reply  {"total": 1300.55, "currency": "EUR"}
    gives  currency "EUR" Converted «€»
    gives  total 1300.55 Converted «1.300,55»

    # The same words in another order or spacing.
    type   name: text
    input  Berg, Tom
    reply  {"name": "Tom Berg"}
    gives  name "Tom Berg" Paraphrased «Berg, Tom»

    # A reading of the words that changes none of their sense: a singular, or a count of one.
    type   rows: [item: text, qty: integer]
    input  two cokes and a large pizza
    reply  {"rows": [{"item": "coke", "qty": 2}, {"item": "pizza", "qty": 1}]}
    gives  rows[0].item "coke" Inferred «cokes»
    gives  rows[0].qty 2 Converted «two»
    gives  rows[1].item "pizza" Quoted «pizza»
    gives  rows[1].qty 1 Inferred «a large pizza»

    # A label or a boolean is a judgement, and is not looked for.
    type   mood: glad|angry
    input  Never again!
    reply  {"mood": "angry"}
    gives  mood "angry" Inferred

    # A word for nothing is no value.
    type   city?: text
    input  Hello
    reply  {"city": "N/A"}
    holds  city "N/A" Blank

    # A value is found, but would not survive as a float.
    type   total?: number
    input  1234567890123456.78
    reply  {"total": 1234567890123456.78}
    holds  total "1234567890123456.78" TooPrecise

    # With no trace, a value is withheld. A quotation could still save it, so that is worth asking.
    type   country?: text
    input  aus Schweden
    reply  {"country": "Sweden"}
    holds  country "Sweden" NotInInput
    asks   for the words of country

    # No quotation could save this one, since the input has no number at all.
    type   age?: integer
    input  Mira is a teacher.
    reply  {"age": 42}
    holds  age 42 NotInInput

    # A required field with no value fails the record, and the rest is kept.
    type   name: text, total: number
    input  From Acme
    reply  {"name": "Acme", "total": null}
    gives  name "Acme" Quoted «Acme»
    fails  as not stated: total

    # Under instructions, what has no trace is the model's own answer.
    type   answer: text
    input  What is the capital of Norway?
    policy instructed
    reply  {"answer": "Oslo"}
    gives  answer "Oslo" Inferred

    # 2. THE SECOND LOOK. The model quotes its words, and they must bear on the value.

    # Plain words may rest on other words.
    type   country?: text
    input  aus Schweden
    reply  {"country": "Sweden"}
    quotes {"country": "Schweden"}
    gives  country "Sweden" Inferred «Schweden»

    # A number must follow by a step that code can redo.
    type   total?: number
    input  12 boxes at $45 each
    reply  {"total": 540}
    quotes {"total": "12 boxes at $45"}
    gives  total 540 Inferred «12 boxes at $45»

    type   total?: number
    input  12 boxes at $45 each
    reply  {"total": 560}
    quotes {"total": "12 boxes at $45"}
    holds  total 560 Contradicted

    # A near miss is a slip, and the input's words take its place.
    type   code?: text
    input  Invoice INV-20417 is enclosed.
    reply  {"code": "INV-20471"}
    quotes {"code": "INV-20417"}
    gives  code "INV-20417" Quoted «INV-20417»
    holds  code "INV-20471" Overruled

    # Words that the input lacks are no quotation.
    type   name?: text
    input  Your order has left.
    reply  {"name": "John Smith"}
    quotes {"name": "for John Smith"}
    holds  name "John Smith" NotInInput

    # A `verbatim` text becomes the quotation.
    type   country?: verbatim
    input  aus Schweden
    reply  {"country": "Sweden"}
    quotes {"country": "Schweden"}
    gives  country "Schweden" Quoted «Schweden»

    # A date that is copied as it is written is read in the light of the others.
    type   due: date
    input  Sent 25/03/2027, due 06/04/2027
    reply  {"due": "06/04/2027"}
    gives  due "2027-04-06" Converted «06/04/2027»

    type   total: number
    input  Tea 15.000⏎Rice 20.000
    reply  {"total": 15.000}
    gives  total 15000 Converted «15.000»

    # If they leave it open, the model is asked which reading it means.
    type   due?: date
    input  Due 06/04/2027
    reply  {"due": "06/04/2027"}
    holds  due "06/04/2027" Ambiguous
    asks   for the words of due

    type   due?: date
    input  Due 06/04/2027
    reply  {"due": "06/04/2027"}
    quotes {"due": "2027-06-04"}
    gives  due "2027-06-04" Converted «06/04/2027»

    # 3. RE-ASKS. An invalid value is worth one. If none is left, it costs the record only if it is required.

    type   name: text, stars?: integer <= 5
    input  Ann gives 11 stars
    reply  {"name": "Ann", "stars": 11}
    gives  name "Ann" Quoted «Ann»
    holds  stars 11 Invalid
    asks   again for stars

    type   state?: paid|open
    input  Paid in part
    reply  {"state": "partial"}
    holds  state "partial" Invalid
    asks   again for state

    type   state: paid|open
    input  Paid in part
    reply  {"state": "partial"}
    holds  state "partial" Invalid
    asks   again for state
    fails  as invalid: state: expected one of "paid", "open", found "partial"

    # A required judgement is always answered.
    type   is_urgent: boolean
    input  No hurry
    reply  {"is_urgent": null}
    asks   again for is_urgent
    fails  as invalid: is_urgent: expected true or false, found null

    # A re-ask mends its fault, and spoils nothing that was supported.
    type   name: text, stars: integer <= 5
    input  Ann gives 4 stars of 11
    reply  {"name": "Ann", "stars": 11}
    reply  {"name": "Anne", "stars": 4}
    gives  name "Ann" Quoted «Ann»
    gives  stars 4 Quoted «4»

    # 4. SUMS. If just one number of the input makes a failing sum hold, it is a candidate, and wins.

    type   net: number, tax: number, total: number = net + tax
    input  Net 200.00⏎VAT 19% 38.00⏎Total 238.00
    reply  {"net": 238, "tax": 38, "total": 238}
    gives  net 200.0 Quoted «200.00»
    gives  tax 38 Converted «38.00»
    gives  total 238 Converted «238.00»
    holds  net 238 Overruled

    # A row that is left out shows in the sum, and only the model can mend that.
    type   rows: [price: number], total: number = sum(rows.price)
    input  Tea 3⏎Rice 4⏎Total 7
    reply  {"rows": [{"price": 3}], "total": 7}
    gives  rows[0].price 3 Quoted «3»
    gives  total 7 Quoted «7»
    asks   again for total
    fails  as invalid: total: expected sum(rows.price), which is 3, found 7

    # A sum that holds vouches for the one term that the input lacks.
    type   net: number, tax: number, total: number = net + tax
    input  200 net, 238 gross
    reply  {"net": 200, "tax": 38, "total": 238}
    gives  net 200 Quoted «200»
    gives  tax 38 Inferred «200 net, 238»
    gives  total 238 Quoted «238»

    # A term that the model left out is found likewise.
    type   net?: number, tax?: number, total: number = net + tax
    input  Net 200⏎VAT 38⏎Total 238
    reply  {"net": 200, "tax": null, "total": 238}
    gives  net 200 Quoted «200»
    gives  tax 38 Quoted «38»
    gives  total 238 Quoted «238»

    # If it is not, the sum says nothing against the total, and the other terms go.
    type   net?: number, tax?: number, total: number = net + tax
    input  Net 200⏎Total 238
    reply  {"net": 200, "tax": null, "total": 238}
    gives  total 238 Quoted «238»
    holds  net 200 Invalid
    asks   again for total

    # With all its terms, it does.
    type   net?: number, tax?: number, total: number = net + tax
    input  Net 200⏎VAT 30⏎Total 238
    reply  {"net": 200, "tax": 30, "total": 238}
    gives  net 200 Quoted «200»
    gives  tax 30 Quoted «30»
    gives  total 238 Quoted «238»
    asks   again for total
    fails  as invalid: total: expected net + tax, which is 230, found 238

    # A re-ask neither loses the total, nor makes a doubted term any surer.
    type   net?: number, tax?: number, total: number = net + tax
    input  Item 5⏎Total 238
    reply  {"net": 5@0.1, "tax": null, "total": 238@0.9}
    reply  {"net": 5@0.99, "tax": null, "total": null}
    gives  total 238 Quoted «238»
    holds  net 5 LowConfidence

    # That the total equals itself vouches for nothing.
    type   net?: number, tax?: number, total: number = net + tax
    input  Net 200⏎Total 238
    reply  {"net": 238@0.2, "tax": null, "total": 238@0.8}
    gives  total 238 Quoted «238»
    holds  net 238 Contested

    # 5. CONFIDENCE. A value that is found may still be in the wrong field, and an unsure model shows it.

    type   age?: integer
    input  Room 30
    reply  {"age": 30@0.1}
    holds  age 30 LowConfidence

    # A copy in another order or spacing needs as much confidence as an exact one.
    type   name?: text
    input  Berg, Tom
    reply  {"name": "Tom Berg"@0.2}
    holds  name "Tom Berg" LowConfidence

    # Of two fields that claim the same words, the likelier keeps them.
    type   city?: text, name?: text
    input  Oslo
    reply  {"city": "Oslo"@0.8, "name": "Oslo"@0.4}
    gives  city "Oslo" Quoted «Oslo»
    holds  name "Oslo" Contested

    # A required value keeps them too, unless it is a guess at a row's cell.
    type   rows: [price: number], total: number
    input  Tea 3⏎Rice 4
    reply  {"rows": [{"price": 3@0.9}, {"price": 4@0.9}], "total": 4@0.05}
    gives  rows[0].price 3 Quoted «3»
    gives  rows[1].price 4 Quoted «4»
    holds  total 4 Contested
    fails  as not stated: total

    # A value that is little more than another's words was cut too wide.
    type   amount?: text, unit?: text
    input  16 oz of flour
    reply  {"amount": "16 oz"@0.9, "unit": "oz"@0.6}
    gives  unit "oz" Quoted «oz»
    holds  amount "16 oz" Contested

    # Doubt alone never costs a required value, and a model that is sure of two values means both.
    type   city?: text, name: text, seat?: text
    input  Oslo
    reply  {"city": "Oslo"@0.95, "name": "Oslo"@0.92, "seat": "Oslo"@0.1}
    gives  city "Oslo" Quoted «Oslo»
    gives  name "Oslo" Quoted «Oslo»
    holds  seat "Oslo" Contested

    # A caller's minimum holds for every value, and is an error if it cannot be applied.
    type   city: text
    input  Oslo
    policy 0.8
    reply  {"city": "Oslo"@0.7}
    holds  city "Oslo" LowConfidence
    fails  as not stated: city

    type   city: text
    input  Oslo
    policy 0.8
    reply  {"city": "Oslo"}
    gives  city "Oslo" Quoted «Oslo»
    fails  for want of probabilities

    # 6. WHAT IS AROUND A VALUE. A list loses an item, and an optional object that is mostly lacking goes whole.

    # So does an optional list with a row that lacks a field, unless it is most of the answer.
    type   shop: text, town: text, rows?: [name: text, price: number]
    input  Acme, Oslo: tea
    reply  {"shop": "Acme", "town": "Oslo", "rows": [{"name": "tea", "price": null}]}
    gives  shop "Acme" Quoted «Acme»
    gives  town "Oslo" Quoted «Oslo»
    holds  rows[0].name "tea" Incomplete

    type   shop: text, rows?: [name: text, price: number]
    input  Acme: rice 4, tea
    reply  {"shop": "Acme", "rows": [{"name": "rice", "price": 4}, {"name": "tea", "price": null}]}
    gives  shop "Acme" Quoted «Acme»
    gives  rows[0].name "rice" Quoted «rice»
    gives  rows[0].price 4 Quoted «4»
    gives  rows[1].name "tea" Quoted «tea»
    fails  as not stated: rows[1].price

    type   tags: [text]
    input  Tea and rice
    reply  {"tags": ["tea", "no 7"]}
    gives  tags[0] "tea" Quoted «Tea»
    holds  tags[1] "no 7" NotInInput

    type   bill?: {name: text, total: number}
    input  A memo from Acme
    reply  {"bill": {"name": "Acme", "total": null}}
    holds  bill.name "Acme" Incomplete

    # A row that is partly there is never dropped, since that would leave a shorter list.
    type   rows: [name: text, price: number]
    input  Tea
    reply  {"rows": [{"name": "Tea", "price": null}]}
    gives  rows[0].name "Tea" Quoted «Tea»
    fails  as not stated: rows[0].price
    "#,
    );
}
