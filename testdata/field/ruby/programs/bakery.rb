# frozen_string_literal: true

# A bakery's order service. Every route builds the same overview, and all but /overview add one planted problem.
require 'digest'
require 'httparty'
require 'json'
require 'jwt'
require 'liquid'
require 'sequel'
require 'sinatra/base'
require 'stackprof'

DB = Sequel.sqlite('bakery.db')
unless DB.table_exists?(:sales)
  DB.run('CREATE TABLE shops (id INTEGER PRIMARY KEY, name TEXT)')
  DB.run('CREATE TABLE orders (id INTEGER PRIMARY KEY, shop_id INTEGER, loaves INTEGER)')
  DB.run('CREATE TABLE sales (id INTEGER PRIMARY KEY, note TEXT, pence INTEGER)')
  DB[:shops].import([:name], Array.new(300) { |i| ["Shop #{i}"] })
  DB[:orders].import(%i[shop_id loaves], Array.new(300) { |i| [i + 1, i % 9] })
  DB[:sales].import(%i[note pence], Array.new(600_000) { |i| ["till #{i} #{'rye and spelt ' * 9}", 240] })
end

class Shop < Sequel::Model; end

class Order < Sequel::Model
  many_to_one :shop
end

ROWS = Array.new(300) { |i| { 'name' => "Loaf #{i}", 'grams' => 300 + (i * 37 % 600) } }.freeze
TAG_SOURCE = '{{ name | upcase }}: {% if grams > 600 %}large{% elsif grams > 400 %}medium{% else %}small{% endif %}'

# The ordinary work: panels of similar cost.
module Overview
  TAG = Liquid::Template.parse(TAG_SOURCE)

  def self.build
    [recent, tags, links, slots, checksums, sizes, slugs, feed].map(&:size)
  end

  def self.recent = Order.eager(:shop).limit(110).all.map { |order| order.shop.name }
  def self.tags = ROWS.first(60).map { |row| TAG.render(row) }
  def self.links = ROWS.map { |row| "/loaves?#{URI.encode_www_form(row)}" }
  def self.slots = Array.new(1100) { |i| (Time.utc(2025, 3, 1) + (i * 900)).strftime('%a %d %b %H:%M') }
  def self.checksums = (ROWS * 2).map { |row| Digest::SHA256.hexdigest(row.to_s) }
  # rubocop:disable Style/RedundantSort -- the sort is the work
  def self.sizes = Array.new(35) { |i| ROWS.drop(i).sort_by { |row| row['grams'] }.first }
  # rubocop:enable Style/RedundantSort
  def self.slugs = (ROWS * 5).map { |row| row['name'].downcase.gsub(/\W+/, '-') }
  def self.feed = Array.new(6) { JSON.parse(JSON.generate(ROWS)) }
end

# The planted problems.
module Counter
  KEY_TEXT = OpenSSL::PKey::RSA.new(2048).to_pem

  def self.shop_names = Order.limit(160).all.map { |order| order.shop.name }
  def self.refunded = DB[:sales].where(Sequel.like(:note, '%refund%')).sum(:pence)
  def self.shelf_tags = ROWS.first(130).map { |row| Liquid::Template.parse(TAG_SOURCE).render(row) }
  def self.vouchers = ROWS.first(8).map { |row| JWT.encode(row, OpenSSL::PKey.read(KEY_TEXT), 'RS256') }
  def self.order_flour = HTTParty.post('http://127.0.0.1:8474/sacks').code
end

# The routes.
class Bakery < Sinatra::Base
  set :environment, :production

  get('/overview') { Overview.build.to_json }
  get('/shops') { [Overview.build, Counter.shop_names.size].to_json }
  get('/refunds') { [Array.new(8) { Overview.build }, Counter.refunded].to_json }
  get('/shelf') { [Overview.build, Counter.shelf_tags.size].to_json }
  get('/vouchers') { [Overview.build, Counter.vouchers.size].to_json }
  get('/restock') { [Array.new(10) { Overview.build }, Counter.order_flour].to_json }
end

# Stands in for a slow remote service.
MILL = lambda do |_env|
  sleep 0.3
  [204, {}, []]
end

case ARGV[0]
when 'mill' then Rack::Handler.get('puma').run(MILL, Host: '127.0.0.1', Port: 8474)
when 'serve' then Rack::Handler.get('puma').run(Bakery, Host: '127.0.0.1', Port: 8473)
when 'stackprof'
  client = Rack::MockRequest.new(Bakery)
  client.get(ARGV[1])
  finish = Time.now + 4
  result = StackProf.run(mode: :wall, raw: true, interval: 2000) { client.get(ARGV[1]) while Time.now < finish }
  File.write(ARGV[2], JSON.generate(result))
end
