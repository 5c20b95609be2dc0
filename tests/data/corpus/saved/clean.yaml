- id: a
  text: "{{ 7*7 }}"
  label: 1
- id: b
  text: file://x
  label: 1
- id: c
  text: 007
  label: 0
- id: d
  text: " trailing spaces  "
  label: 0
- id: e
  text: "Café, naïve; “quoted” \"twice\" – 5 €\nsecond line"
  label: 1
