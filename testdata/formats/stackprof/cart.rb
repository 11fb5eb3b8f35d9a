require "stackprof"
require "json"
Point = Struct.new(:x, :y)
class Build; def initialize = @id = "a1"; end
class Cart
  def total = (1..200).map { |n| price(n) }.sum
  def labels = (1..200).map { |n| label(n) }
  def price(n) = (1..300).sum { |k| k * n }
  def label(n) = (1..30).map { |k| "item #{k} of #{n}" }.join
end
note = "checkout"
metadata = { at: Time.at(0).utc, zone: Time.at(0, in: "+01:00"), point: Point.new(1.5, 2**70), build: Build.new, kind: Cart, match: /x/,
             counts: Hash.new(0).merge(a: 1), span: 1..2, ratio: 1r / 3, notes: [note, note], "größe": true }
result = StackProf.run(mode: :wall, raw: true, metadata: metadata) { 12.times { Cart.new.total; Cart.new.labels } }
File.binwrite("cart-raw.dump", Marshal.dump(result))
File.write("cart-raw.json", JSON.generate(result))
File.binwrite("cart.dump", Marshal.dump(result.reject { |key, _| key.start_with?("raw") }))
