trials: 4
seed: 0
metric: five_fields
models:
  window:
    generated_filings: 0
    steps: 400
    learning_rate: {low: 0.001, high: 0.008, log: true}
    use_neighbours: [true, false]
  bilstm-crf:
    generated_filings: 0
    steps: 200
    units: {low: 48, high: 128}
