// The emoji that work apps commonly use. Any other name is shown as it was written.

const NAMES = `
  +1=👍 -1=👎 alarm_clock=⏰ arrow_backward=◀️ arrow_down=⬇️ arrow_forward=▶️ arrow_left=⬅️
  arrow_right=➡️ arrow_right_hook=↪️ arrow_up=⬆️ arrows_counterclockwise=🔄 back=🔙
  ballot_box_with_check=☑️ bar_chart=📊 bell=🔔 black_circle=⚫ black_square_for_stop=⏹️ book=📖
  books=📚 brain=🧠 bulb=💡 bust_in_silhouette=👤 busts_in_silhouette=👥 calendar=📆
  card_file_box=🗃️ card_index_dividers=🗂️ chart_with_downwards_trend=📉
  chart_with_upwards_trend=📈 checkered_flag=🏁 clipboard=📋 clock3=🕒 construction=🚧 date=📅
  door=🚪 double_vertical_bar=⏸️ exclamation=❗ eyes=👀 fast_forward=⏩ file_cabinet=🗄️
  file_folder=📁 fire=🔥 gear=⚙️ grey_question=❔ heart=❤️ heavy_check_mark=✔️
  heavy_minus_sign=➖ heavy_multiplication_x=✖️ heavy_plus_sign=➕ hourglass=⌛
  hourglass_flowing_sand=⏳ house=🏠 inbox_tray=📥 information_source=ℹ️ key=🔑 label=🏷️
  large_blue_circle=🔵 large_green_circle=🟢 large_orange_circle=🟠 large_yellow_circle=🟡
  leftwards_arrow_with_hook=↩️ link=🔗 lock=🔒 mag=🔍 mag_right=🔎 memo=📝 no_entry=⛔
  no_entry_sign=🚫 octagonal_sign=🛑 open_file_folder=📂 outbox_tray=📤 package=📦
  page_facing_up=📄 paperclip=📎 pencil=📝 pencil2=✏️ point_right=👉 pray=🙏 pushpin=📌 question=❓
  raising_hand=🙋 red_circle=🔴 repeat=🔁 rewind=⏪ robot_face=🤖 rocket=🚀 rotating_light=🚨
  scroll=📜 shield=🛡️ slightly_smiling_face=🙂 small_blue_diamond=🔹 small_orange_diamond=🔸
  smile=😄 sparkles=✨ speech_balloon=💬 star=⭐ stopwatch=⏱️ tada=🎉 thinking_face=🤔
  thought_balloon=💭 thread=🧵 thumbsdown=👎 thumbsup=👍 unlock=🔓 warning=⚠️ wastebasket=🗑️
  wave=👋 white_check_mark=✅ white_circle=⚪ wrench=🔧 x=❌ zap=⚡
`;

const EMOJI = new Map(
  NAMES.trim()
    .split(/\s+/)
    .map((pair) => pair.split("=")),
);

export const emoji = (name) => EMOJI.get(name) ?? `:${name}:`;
