// The report's layout. All of its values arrive as JSON, and are placed as text.
#let data = json(bytes(sys.inputs.content))
#let grey = luma(95)
#let colour = (met: rgb("#00704f"), not_met: rgb("#b3261e"), insufficient_data: rgb("#8a5a00")).at(data.verdict)
#let title = if data.title == "" { "Face verification threshold report" } else { data.title }

#set document(title: title)
#set page(
  paper: (a4: "a4", letter: "us-letter").at(data.paper),
  margin: (x: 2cm, top: 1.8cm, bottom: 2cm),
  footer: context text(8pt, grey)[#data.footer #h(1fr) #counter(page).display("1 / 1", both: true)],
)
// Ligatures would change what is copied or searched for.
#set text(10.5pt, font: ("Libertinus Serif", "Noto Sans CJK SC"), hyphenate: false, ligatures: false)
#show heading: set text(12.5pt)
#show heading: set block(above: 1.5em, below: 0.7em)
#set table(inset: (x: 0pt, y: 3.5pt), stroke: (_, y) => (top: if y > 0 { 0.4pt + luma(215) }))

#let facts(rows) = table(columns: (3.6cm, 1fr), ..rows.map(((key, value)) => (text(grey, key), value)).flatten())
#let numbers(rows) = block(breakable: rows.len() > 14, text(if rows.at(0).len() > 5 { 9.5pt } else { 1em }, table(
  columns: rows.at(0).len(),
  align: (x, _) => if x == 0 { left } else { right },
  inset: (x, _) => (left: if x > 0 { 13pt } else { 0pt }, right: 0pt, y: 3.5pt),
  table.header(..rows.at(0).map(cell => text(grey, cell))),
  ..rows.slice(1).flatten(),
)))
#let aside(words) = block(text(9.5pt, grey, words))
#let drawing(chart) = block(breakable: false, {
  strong(chart.title)
  if chart.caption != "" { linebreak(); text(9.5pt, grey, chart.caption) }
  v(-6pt)
  image(bytes(chart.svg), format: "svg", width: 100%, alt: chart.title)
})

#text(19pt, weight: "bold", title) \
#text(12pt, grey, data.source)

#block(width: 100%, inset: 11pt, fill: colour.lighten(93%), stroke: (left: 3pt + colour))[
  #text(14pt, colour, weight: "bold", data.heading) \
  #data.sentence
  #if data.warning != none [\ #strong(data.warning)]
]

= Threshold
#facts(data.decision)

= Error rates
#numbers(data.rates)

= In a year
#data.risk.lead
#numbers(data.risk.table)
#aside(data.risk.note)

#v(1fr)
#grid(columns: (3fr, 3fr, 2fr), gutter: 18pt, ..("Reviewed by", "Signature", "Date").map(words => {
  line(length: 100%, stroke: 0.5pt + grey)
  v(-8pt)
  text(9pt, grey, words)
}))

#pagebreak()
#outline(title: "Contents")

#if data.notes != "" [
  = Notes
  #data.notes
]

// A chapter stays on one page, unless it may be longer than that.
#let long(chapter) = chapter.charts.len() > 2 or chapter.table.len() + chapter.items.len() > 16
#for chapter in data.chapters { block(breakable: long(chapter), above: 2em, width: 100%, {
  heading(chapter.title)
  if chapter.lead != "" { block(sticky: true, chapter.lead) }
  if chapter.facts.len() > 0 { facts(chapter.facts) }
  if chapter.table.len() > 0 { numbers(chapter.table) }
  if chapter.note != "" { aside(chapter.note) }
  if chapter.items.len() > 0 { list(..chapter.items) }
  if chapter.paired {
    grid(columns: (1fr, 1fr), gutter: 10pt, align: bottom, ..chapter.charts.map(drawing))
  } else {
    chapter.charts.map(drawing).join()
  }
  if chapter.faces.len() > 0 {
    grid(columns: (1fr,) * 3, gutter: 12pt, ..chapter.faces.map(pair => block(breakable: false, {
      image(bytes(pair.svg), format: "svg", width: 100%, alt: "Two faces")
      v(-6pt)
      text(7.5pt, pair.caption)
    })))
  }
})}
