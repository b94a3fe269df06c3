// The report's layout. All of its values arrive as JSON, and are placed as text.
#let data = json(bytes(sys.inputs.content))
#let grey = luma(95)
#let colour = (met: rgb("#00704f"), not_met: rgb("#b3261e"), insufficient_data: rgb("#8a5a00")).at(data.verdict)

#set document(title: "Face verification threshold report")
#set page(
  paper: "a4",
  margin: (x: 2cm, top: 1.8cm, bottom: 2cm),
  footer: context text(8pt, grey)[#data.footer #h(1fr) #counter(page).display("1 / 1", both: true)],
)
#set text(10.5pt, hyphenate: false)
#show heading: set text(12pt)
#show heading: set block(above: 1.3em, below: 0.6em)
#set table(inset: (x: 0pt, y: 3.5pt), stroke: (_, y) => (top: if y > 0 { 0.4pt + luma(215) }))

#let facts(rows) = table(columns: (3.6cm, 1fr), ..rows.map(((key, value)) => (text(grey, key), value)).flatten())
#let numbers(rows) = table(
  columns: rows.at(0).len(),
  align: (x, _) => if x == 0 { left } else { right },
  inset: (x, _) => (left: if x > 0 { 16pt } else { 0pt }, right: 0pt, y: 3.5pt),
  table.header(..rows.at(0).map(cell => text(grey, cell))),
  ..rows.slice(1).flatten(),
)

#text(19pt, weight: "bold")[Face verification threshold report] \
#text(12pt, grey, data.source)

#block(width: 100%, inset: 11pt, fill: colour.lighten(93%), stroke: (left: 3pt + colour))[
  #text(14pt, colour, weight: "bold", data.heading) \
  #data.sentence
  #if data.note != none [\ #strong(data.note)]
]

= Threshold
#facts(data.decision)

= Error rates
#numbers(data.rates)
#numbers(data.confusion)

= Data
#facts(data.data)

#if data.edits.len() > 0 [
  = Edits to the data
  #text(grey)[The figures are for the data after these edits. Photos and people go by number here; the project has their names.]
  #enum(..data.edits)
]

#if data.pipeline.len() > 0 [
  = Pipeline
  #facts(data.pipeline)
]

= Limits
#if data.identities [
  - The bounds count people, not pairs of photos. They hold for new people who are like these, photographed in the same way.
] else [
  - These scores came without identities, so the bounds treat every pair as independent. If people recur among the pairs, the true rates may be higher.
]
- The threshold holds only for the detector, crop and model that gave these scores.
- The strangers here made no effort to be accepted. Spoofing with photos, screens or masks was not tested.

#pagebreak()
#for chart in data.figures {
  block(breakable: false)[
    = #chart.title
    #text(grey, chart.caption)
    #v(-6pt)
    #image(bytes(chart.svg), format: "svg", width: 100%, alt: chart.title)
  ]
}
